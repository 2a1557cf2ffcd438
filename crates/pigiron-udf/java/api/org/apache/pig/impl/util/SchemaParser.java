package org.apache.pig.impl.util;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pig.data.DataType;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;
import org.apache.pig.parser.ParserException;

/** Reads the syntax of AS, without its outer parentheses. */
final class SchemaParser {
    private static final Pattern TOKEN = Pattern.compile("\\w+(?:::\\w+)*|\\S");
    private static final Pattern TYPE_WORD = Pattern.compile(
            "(?i)boolean|int|long|float|double|big(integer|decimal)|datetime|(byte|char)array|tuple|bag|map");

    private final String text;
    private final List<String> tokens = new ArrayList<>();
    private int at;

    private SchemaParser(String text) {
        this.text = text;
        for (Matcher token = TOKEN.matcher(text); token.find();) tokens.add(token.group());
    }

    static LogicalSchema parse(String text) throws ParserException {
        SchemaParser parser = new SchemaParser(text);
        LogicalSchema schema = parser.fields();
        if (!parser.peek(0).isEmpty()) throw parser.expected("a comma");
        return schema;
    }

    private LogicalSchema fields() throws ParserException {
        LogicalSchema schema = new LogicalSchema();
        Set<String> names = new HashSet<>();
        Map<String, Integer> unnamed = new HashMap<>();
        do {
            LogicalFieldSchema field = field();
            if (field.alias == null) {
                String stem = DataType.isComplex(field.type) ? DataType.findTypeName(field.type) : "val";
                field.alias = stem + "_" + (unnamed.merge(stem, 1, Integer::sum) - 1);
            }
            if (!names.add(field.alias)) {
                throw new ParserException("the schema '" + text + "' has two fields named " + field.alias);
            }
            schema.addField(field);
        } while (accept(","));
        return schema;
    }

    private LogicalFieldSchema field() throws ParserException {
        boolean nameAlone = isName(peek(0)) && !peek(1).equals(":") && !TYPE_WORD.matcher(peek(0)).matches();
        return nameAlone ? new LogicalFieldSchema(tokens.get(at++), null, DataType.BYTEARRAY) : typed();
    }

    private LogicalFieldSchema typed() throws ParserException {
        String alias = null;
        if (isName(peek(0)) && peek(1).equals(":")) {
            alias = peek(0).equalsIgnoreCase("null") ? null : peek(0);
            at += 2;
        }
        byte type = type();
        return new LogicalFieldSchema(alias, DataType.isComplex(type) ? contents(type) : null, type);
    }

    private byte type() throws ParserException {
        switch (peek(0)) {
            case "(": return DataType.TUPLE;
            case "{": return DataType.BAG;
            case "[": return DataType.MAP;
            default:
                if (!TYPE_WORD.matcher(peek(0)).matches()) throw expected("a type");
                return DataType.findTypeByName(tokens.get(at++));
        }
    }

    private LogicalSchema contents(byte type) throws ParserException {
        String brackets = type == DataType.TUPLE ? "()" : type == DataType.BAG ? "{}" : "[]";
        String close = brackets.substring(1);
        require(brackets.substring(0, 1));
        LogicalSchema schema = null;
        if (!peek(0).equals(close)) {
            schema = type == DataType.TUPLE ? fields() : holding(typed());
        } else if (type == DataType.BAG) {
            schema = holding(new LogicalFieldSchema(null, null, DataType.TUPLE));
        }
        if (type == DataType.BAG && schema.getField(0).type != DataType.TUPLE) {
            throw new ParserException("the schema '" + text + "' has a bag of something other than tuples");
        }
        require(close);
        return schema;
    }

    private static LogicalSchema holding(LogicalFieldSchema only) {
        LogicalSchema schema = new LogicalSchema();
        schema.addField(only);
        return schema;
    }

    private static boolean isName(String token) {
        return !token.isEmpty() && Character.isLetter(token.charAt(0));
    }

    private String peek(int ahead) {
        return at + ahead < tokens.size() ? tokens.get(at + ahead) : "";
    }

    private boolean accept(String token) {
        boolean found = peek(0).equals(token);
        if (found) at++;
        return found;
    }

    private void require(String token) throws ParserException {
        if (!accept(token)) throw expected("'" + token + "'");
    }

    private ParserException expected(String wanted) {
        String where = peek(0).isEmpty() ? "at its end" : "where it has '" + peek(0) + "'";
        return new ParserException("the schema '" + text + "' needs " + wanted + " " + where);
    }
}
