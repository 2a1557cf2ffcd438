package org.apache.pig.impl.logicalLayer.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.apache.pig.PigException;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The names and types of a list of fields. */
@SuppressWarnings("serial")
public class Schema implements Serializable, Cloneable {
    private static final long serialVersionUID = 1;

    private final List<FieldSchema> fields;
    private boolean wrapsTuple;

    /** One field. Tuples, bags and maps may have a schema of their own. */
    public static class FieldSchema implements Serializable, Cloneable {
        private static final long serialVersionUID = 1;

        public String alias;
        public byte type;
        public Schema schema;

        public FieldSchema(String alias, byte type) {
            this.alias = alias;
            this.type = type;
        }

        public FieldSchema(String alias, Schema ofTuple) {
            this(alias, DataType.TUPLE);
            schema = ofTuple;
        }

        public FieldSchema(String alias, Schema schema, byte type) throws FrontendException {
            this(alias, type);
            if (schema != null && !DataType.isSchemaType(type)) {
                String message = "a field of type " + DataType.findTypeName(type) + " cannot have a schema";
                throw new FrontendException(message, 1020, PigException.INPUT);
            }
            this.schema = schema;
        }

        /** A deep copy. */
        public FieldSchema(FieldSchema other) {
            if (other == null) return;
            alias = other.alias;
            type = other.type;
            schema = other.schema == null ? null : new Schema(other.schema);
        }

        public static boolean equals(FieldSchema left, FieldSchema right, boolean anyInner,
                boolean anyAlias) {
            return left != null && right != null && left.type == right.type
                    && (anyAlias || Objects.equals(left.alias, right.alias))
                    && (anyInner || Schema.equals(left.schema, right.schema, false, anyAlias));
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof FieldSchema && equals(this, (FieldSchema) other, false, false);
        }

        @Override
        public int hashCode() {
            return Objects.hash(alias, type);
        }

        @Override
        public FieldSchema clone() throws CloneNotSupportedException {
            return new FieldSchema(this);
        }

        private String label() {
            return alias == null ? "" : alias + ": ";
        }

        @Override
        public String toString() {
            return label() + DataType.findTypeName(type) + (schema == null ? "" : "(" + schema + ")");
        }
    }

    public Schema() {
        this(new ArrayList<>());
    }

    /** Takes over the list. */
    public Schema(List<FieldSchema> fields) {
        this.fields = fields;
    }

    public Schema(FieldSchema only) {
        this();
        fields.add(only);
    }

    /** A deep copy. */
    public Schema(Schema other) {
        this();
        if (other == null) return;
        for (FieldSchema field : other.fields) fields.add(new FieldSchema(field));
        wrapsTuple = other.wrapsTuple;
    }

    public static Schema generateNestedSchema(byte outer, byte... inner) throws FrontendException {
        Schema nested = new Schema();
        for (byte type : inner) nested.add(new FieldSchema(null, type));
        return new Schema(new FieldSchema(null, nested, outer));
    }

    public static Schema getPigSchema(ResourceSchema resource) throws FrontendException {
        if (resource == null) return null;
        Schema schema = new Schema();
        for (ResourceFieldSchema field : resource.getFields()) {
            schema.add(new FieldSchema(field.getName(), getPigSchema(field.getSchema()), field.getType()));
        }
        return schema;
    }

    public void add(FieldSchema field) {
        fields.add(field);
    }

    public int size() {
        return fields.size();
    }

    public List<FieldSchema> getFields() {
        return fields;
    }

    public Set<String> getAliases() {
        Set<String> aliases = new HashSet<>();
        for (FieldSchema field : fields) {
            if (field != null && field.alias != null) aliases.add(field.alias);
        }
        return aliases;
    }

    public FieldSchema getField(int index) throws FrontendException {
        if (index < size()) return fields.get(index);
        throw new FrontendException("there is no field " + index + " in " + this, 1026, PigException.INPUT);
    }

    /** The field with that name, else the one whose name is that with a prefix, else null. */
    public FieldSchema getField(String alias) throws FrontendException {
        return at(find(alias));
    }

    /** Like getField, but also takes a name with more prefixes than the field has. */
    public FieldSchema getFieldSubNameMatch(String alias) throws FrontendException {
        return at(getPositionSubName(alias));
    }

    public int getPosition(String alias) throws FrontendException {
        return unwrapped().find(alias);
    }

    public int getPositionSubName(String alias) throws FrontendException {
        int index = find(alias);
        if (index >= 0 || alias == null) return index;
        return findOnly(alias, name -> alias.endsWith("::" + name), 1116);
    }

    private FieldSchema at(int index) {
        return index < 0 ? null : fields.get(index);
    }

    private String aliasAt(int index) {
        return fields.get(index) == null ? null : fields.get(index).alias;
    }

    private int find(String alias) throws FrontendException {
        for (int i = size() - 1; i >= 0 && alias != null; i--) {
            if (alias.equals(aliasAt(i))) return i;
        }
        return findOnly(alias, name -> name.endsWith("::" + alias), 1025);
    }

    private int findOnly(String alias, Predicate<String> fits, int errorCode) throws FrontendException {
        int found = -1;
        for (int i = 0; i < size(); i++) {
            if (aliasAt(i) == null || !fits.test(aliasAt(i))) continue;
            if (found >= 0 && !aliasAt(found).equals(aliasAt(i))) {
                String message = alias + " could mean " + aliasAt(found) + " or " + aliasAt(i);
                throw new FrontendException(message, errorCode, PigException.INPUT);
            }
            found = i;
        }
        return found;
    }

    /** How old jars say that this is a bag's schema, whose names belong to the tuple inside. */
    public void setTwoLevelAccessRequired(boolean wrapsTuple) {
        this.wrapsTuple = wrapsTuple;
    }

    public boolean isTwoLevelAccessRequired() {
        return wrapsTuple;
    }

    private Schema unwrapped() {
        return wrapsTuple && size() == 1 && fields.get(0).schema != null ? fields.get(0).schema : this;
    }

    public static boolean equals(Schema left, Schema right, boolean anyInner, boolean anyAlias) {
        if (left == null || right == null) return left == right;
        List<FieldSchema> ours = left.unwrapped().fields;
        List<FieldSchema> theirs = right.unwrapped().fields;
        boolean same = ours.size() == theirs.size();
        for (int i = 0; same && i < ours.size(); i++) {
            same = FieldSchema.equals(ours.get(i), theirs.get(i), anyInner, anyAlias);
        }
        return same;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Schema && equals(this, (Schema) other, false, false);
    }

    @Override
    public int hashCode() {
        return unwrapped().fields.hashCode();
    }

    @Override
    public Schema clone() throws CloneNotSupportedException {
        return new Schema(this);
    }

    @Override
    public String toString() {
        return describe(this, "{", "}", "");
    }

    /** The same with a line for each field. */
    public String prettyPrint() {
        return describe(this, "{", "}", "\n");
    }

    private static String describe(Schema schema, String open, String close, String margin) {
        String inner = margin.isEmpty() ? "" : margin + "    ";
        StringJoiner text = new StringJoiner(",", open, margin + close);
        if (schema != null) schema.fields.forEach(field -> text.add(inner + describe(field, inner)));
        return text.toString();
    }

    private static String describe(FieldSchema field, String margin) {
        if (field == null) return "";
        switch (field.type) {
            case DataType.TUPLE: return field.label() + describe(field.schema, "(", ")", margin);
            case DataType.BAG: return field.label() + describe(field.schema, "{", "}", margin);
            case DataType.MAP:
                if (field.schema == null) return field.label() + "map[]";
                return field.label() + describe(field.schema, "map[", "]", margin);
            default: return field.label() + DataType.findTypeName(field.type);
        }
    }
}
