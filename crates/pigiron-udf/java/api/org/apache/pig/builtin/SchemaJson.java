package org.apache.pig.builtin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;

/** The JSON form of a schema's fields. */
final class SchemaJson {
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\w.+-]+|[^\\s,:]");

    private final Matcher tokens;

    private SchemaJson(String json) {
        tokens = TOKEN.matcher(json);
    }

    static String write(ResourceSchema schema) {
        if (schema == null) return "null";
        StringJoiner fields = new StringJoiner(",");
        for (ResourceFieldSchema field : schema.getFields()) {
            fields.add("{\"name\":" + quote(field.getName()) + ",\"type\":" + field.getType()
                    + ",\"description\":" + quote(field.getDescription())
                    + ",\"schema\":" + write(field.getSchema()) + "}");
        }
        return "{\"fields\":[" + fields + "],\"version\":0,\"sortKeys\":[],\"sortKeyOrders\":[]}";
    }

    private static String quote(String text) {
        if (text == null) return "null";
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            quoted.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : "" + c);
        }
        return quoted.append('"').toString();
    }

    private static String unquote(String token) {
        StringBuilder text = new StringBuilder();
        for (int i = 1; i < token.length() - 1; i++) {
            char c = token.charAt(i);
            if (c == '\\' && token.charAt(++i) == 'u') {
                c = (char) Integer.parseInt(token.substring(i + 1, i + 5), 16);
                i += 4;
            } else if (c == '\\') {
                c = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(token.charAt(i)));
            }
            text.append(c);
        }
        return text.toString();
    }

    /** Text of the wrong shape ends in a RuntimeException. */
    static ResourceSchema read(String json) throws IOException {
        SchemaJson reader = new SchemaJson(json);
        return schema(reader.value(reader.next()));
    }

    private static ResourceSchema schema(Object json) throws IOException {
        if (json == null) return null;
        List<ResourceFieldSchema> fields = new ArrayList<>();
        for (Object item : (List<?>) ((Map<?, ?>) json).get("fields")) {
            Map<?, ?> field = (Map<?, ?>) item;
            fields.add(new ResourceFieldSchema().setName((String) field.get("name"))
                    .setType(Byte.parseByte((String) field.get("type")))
                    .setDescription((String) field.get("description"))
                    .setSchema(schema(field.get("schema"))));
        }
        return new ResourceSchema().setFields(fields.toArray(new ResourceFieldSchema[0]));
    }

    private String next() {
        if (!tokens.find()) throw new IllegalArgumentException("the text ends too soon");
        return tokens.group();
    }

    private Object value(String first) {
        if (first.equals("{")) {
            Map<Object, Object> members = new HashMap<>();
            for (String key = next(); !key.equals("}"); key = next()) members.put(value(key), value(next()));
            return members;
        }
        if (first.equals("[")) {
            List<Object> items = new ArrayList<>();
            for (String token = next(); !token.equals("]"); token = next()) items.add(value(token));
            return items;
        }
        return first.equals("null") ? null : first.startsWith("\"") ? unquote(first) : first;
    }
}
