package org.apache.pig.impl.util;

import java.io.IOException;
import org.apache.pig.LoadCaster;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;

/** Casts bytes to a type that is known only at run time. */
public class CastUtils {
    public static Object convertToType(LoadCaster caster, byte[] bytes, ResourceFieldSchema field, byte type)
            throws IOException {
        switch (type) {
            case DataType.BYTEARRAY: return new DataByteArray(bytes);
            case DataType.CHARARRAY: return caster.bytesToCharArray(bytes);
            case DataType.BOOLEAN: return caster.bytesToBoolean(bytes);
            case DataType.INTEGER: return caster.bytesToInteger(bytes);
            case DataType.LONG: return caster.bytesToLong(bytes);
            case DataType.FLOAT: return caster.bytesToFloat(bytes);
            case DataType.DOUBLE: return caster.bytesToDouble(bytes);
            case DataType.BIGINTEGER: return caster.bytesToBigInteger(bytes);
            case DataType.BIGDECIMAL: return caster.bytesToBigDecimal(bytes);
            case DataType.DATETIME: return caster.bytesToDateTime(bytes);
            case DataType.MAP: return caster.bytesToMap(bytes, field);
            case DataType.TUPLE: return caster.bytesToTuple(bytes, field);
            case DataType.BAG: return caster.bytesToBag(bytes, field);
            default: throw new IOException("cannot cast a bytearray to " + DataType.findTypeName(type));
        }
    }
}
