package org.apache.pig.impl.util;

import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;
import org.apache.pig.parser.ParserException;

/** Schemas from text. */
public class Utils {
    public static LogicalSchema parseSchema(String text) throws ParserException {
        return SchemaParser.parse(text);
    }

    public static Schema getSchemaFromString(String text) throws ParserException {
        return translate(parseSchema(text));
    }

    /** Reads what Schema.toString gives, with its outer braces. */
    public static Schema getSchemaFromBagSchemaString(String text) throws ParserException {
        return getSchemaFromString(text.substring(1, text.length() - 1));
    }

    private static Schema translate(LogicalSchema parsed) {
        Schema schema = new Schema();
        for (LogicalFieldSchema from : parsed.getFields()) {
            FieldSchema field = new FieldSchema(from.alias, from.type);
            if (from.schema != null) field.schema = translate(from.schema);
            schema.add(field);
        }
        return schema;
    }
}
