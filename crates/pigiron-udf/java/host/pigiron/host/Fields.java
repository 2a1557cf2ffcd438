package pigiron.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** A schema travels as a tuple of fields, each its name, its type's keyword and its inner schema. */
final class Fields {
    private static final List<String> KEYWORDS = Arrays.asList("bytearray", "boolean", "int", "long", "float",
            "double", "biginteger", "bigdecimal", "datetime", "chararray", "tuple", "bag", "map");
    private static final List<Byte> TYPES = Arrays.asList(DataType.BYTEARRAY, DataType.BOOLEAN,
            DataType.INTEGER, DataType.LONG, DataType.FLOAT, DataType.DOUBLE, DataType.BIGINTEGER,
            DataType.BIGDECIMAL, DataType.DATETIME, DataType.CHARARRAY, DataType.TUPLE, DataType.BAG,
            DataType.MAP);

    private Fields() {}

    static Schema schema(Object fields) throws IOException {
        if (fields == null) {
            return null;
        }
        Schema schema = new Schema();
        for (Object member : ((Tuple) fields).getAll()) {
            schema.add(field(member));
        }
        return schema;
    }

    static FieldSchema field(Object member) throws IOException {
        Tuple parts = (Tuple) member;
        FieldSchema field = new FieldSchema((String) parts.get(0), TYPES.get(KEYWORDS.indexOf(parts.get(1))));
        field.schema = schema(parts.get(2));
        return field;
    }

    static Tuple of(Schema schema) {
        if (schema == null) {
            return null;
        }
        List<Tuple> fields = new ArrayList<>();
        schema.getFields().forEach(field -> fields.add(of(field)));
        return Values.tuple(fields);
    }

    static Tuple of(FieldSchema field) {
        if (field == null) {
            return of(new FieldSchema(null, DataType.BYTEARRAY));
        }
        return Values.tuple(Arrays.asList(field.alias, keyword(field.type), of(field.schema)));
    }

    static String keyword(byte type) {
        return KEYWORDS.get(Math.max(0, TYPES.indexOf(type)));
    }
}
