package org.apache.pig.newplan.logical.relational;

import java.util.ArrayList;
import java.util.List;

/** The form in which Utils.parseSchema gives a schema. */
public class LogicalSchema {
    private final List<LogicalFieldSchema> fields = new ArrayList<>();

    /** One field. */
    public static class LogicalFieldSchema {
        public String alias;
        public LogicalSchema schema;
        public byte type;

        public LogicalFieldSchema(String alias, LogicalSchema schema, byte type) {
            this.alias = alias;
            this.schema = schema;
            this.type = type;
        }
    }

    public void addField(LogicalFieldSchema field) {
        fields.add(field);
    }

    public List<LogicalFieldSchema> getFields() {
        return fields;
    }

    public LogicalFieldSchema getField(int index) {
        return fields.get(index);
    }

    public int size() {
        return fields.size();
    }
}
