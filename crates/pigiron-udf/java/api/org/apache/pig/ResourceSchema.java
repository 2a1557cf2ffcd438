package org.apache.pig;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;

/** A schema as loaders and storers see it. */
public class ResourceSchema implements Serializable {
    private static final long serialVersionUID = 1;

    private ResourceFieldSchema[] fields = {};
    private int[] sortKeys = {};
    private Order[] sortKeyOrders = {};
    private int version;

    /** The direction of a sort key. */
    public enum Order {
        ASCENDING, DESCENDING
    }

    /** One field. */
    public static class ResourceFieldSchema implements Serializable {
        private static final long serialVersionUID = 1;

        private String name;
        private byte type;
        private String description;
        private ResourceSchema schema;

        public ResourceFieldSchema() {}

        public ResourceFieldSchema(FieldSchema field) {
            name = field.alias;
            type = field.type;
            schema = field.schema == null ? null : new ResourceSchema(field.schema);
        }

        public ResourceFieldSchema(LogicalFieldSchema field) {
            name = field.alias;
            type = field.type;
            schema = field.schema == null ? null : new ResourceSchema(field.schema);
        }

        public String getName() {
            return name;
        }

        public ResourceFieldSchema setName(String name) {
            this.name = name;
            return this;
        }

        public byte getType() {
            return type;
        }

        public ResourceFieldSchema setType(byte type) {
            this.type = type;
            return this;
        }

        public String getDescription() {
            return description;
        }

        public ResourceFieldSchema setDescription(String description) {
            this.description = description;
            return this;
        }

        public ResourceSchema getSchema() {
            return schema;
        }

        public ResourceFieldSchema setSchema(ResourceSchema inner) throws IOException {
            if (type == DataType.BAG && inner != null
                    && (inner.fields.length != 1 || inner.fields[0].type != DataType.TUPLE)) {
                throw new FrontendException("a bag's schema must be one tuple, not " + inner, 2218);
            }
            schema = inner;
            return this;
        }

        @Override
        public String toString() {
            String label = name == null ? "" : name + ":";
            String inner = Objects.toString(schema, "");
            switch (type) {
                case DataType.TUPLE: return label + "(" + inner + ")";
                case DataType.BAG: return label + "{" + inner + "}";
                case DataType.MAP: return label + "[" + inner + "]";
                default: return label + (DataType.isAtomic(type) ? DataType.findTypeName(type) : "");
            }
        }
    }

    public ResourceSchema() {}

    public ResourceSchema(Schema schema) {
        fields = schema.getFields().stream().map(ResourceFieldSchema::new)
                .toArray(ResourceFieldSchema[]::new);
    }

    public ResourceSchema(LogicalSchema schema) {
        fields = schema.getFields().stream().map(ResourceFieldSchema::new)
                .toArray(ResourceFieldSchema[]::new);
    }

    public ResourceFieldSchema[] getFields() {
        return fields;
    }

    public ResourceSchema setFields(ResourceFieldSchema[] fields) {
        if (fields != null) this.fields = fields.clone();
        return this;
    }

    public String[] fieldNames() {
        return Arrays.stream(fields).map(ResourceFieldSchema::getName).toArray(String[]::new);
    }

    public int[] getSortKeys() {
        return sortKeys;
    }

    public ResourceSchema setSortKeys(int[] keys) {
        if (keys != null) sortKeys = keys.clone();
        return this;
    }

    public Order[] getSortKeyOrders() {
        return sortKeyOrders;
    }

    public ResourceSchema setSortKeyOrders(Order[] orders) {
        if (orders != null) sortKeyOrders = orders.clone();
        return this;
    }

    public int getVersion() {
        return version;
    }

    public ResourceSchema setVersion(int version) {
        this.version = version;
        return this;
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",");
        for (ResourceFieldSchema field : fields) text.add(field.toString());
        return text.toString();
    }
}
