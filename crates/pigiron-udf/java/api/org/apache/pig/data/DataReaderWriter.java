package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Values as bytes: a type code, then the contents. */
public class DataReaderWriter {
    private static final int LONGEST_SHORT_TEXT = 0xfffe;

    public static void writeDatum(DataOutput out, Object value) throws IOException {
        byte type = DataType.findType(value);
        byte[] bytes = null;
        if (type >= DataType.BYTEARRAY && type <= DataType.BIGDECIMAL) {
            bytes = value instanceof BigInteger ? ((BigInteger) value).toByteArray()
                    : DataType.toBytes(value);
        }
        if (type == DataType.CHARARRAY && bytes.length > LONGEST_SHORT_TEXT) type = DataType.BIGCHARARRAY;
        out.writeByte(type);
        switch (type) {
            case DataType.NULL: break;
            case DataType.BOOLEAN: out.writeBoolean((Boolean) value); break;
            case DataType.BYTE: out.writeByte((Byte) value); break;
            case DataType.INTEGER: out.writeInt((Integer) value); break;
            case DataType.LONG: out.writeLong((Long) value); break;
            case DataType.FLOAT: out.writeFloat((Float) value); break;
            case DataType.DOUBLE: out.writeDouble((Double) value); break;
            case DataType.CHARARRAY: out.writeShort(bytes.length); break;
            case DataType.BIGCHARARRAY: case DataType.BYTEARRAY:
            case DataType.BIGINTEGER: case DataType.BIGDECIMAL: out.writeInt(bytes.length); break;
            case DataType.BAG: writeTuples(out, (DataBag) value); break;
            case DataType.DATETIME:
                DateTime time = (DateTime) value;
                out.writeLong(time.getMillis());
                out.writeShort(time.getZone().getOffset(time.getMillis()) / 60_000);
                break;
            case DataType.TUPLE:
                out.writeInt(((Tuple) value).size());
                for (Object field : (Tuple) value) writeDatum(out, field);
                break;
            case DataType.MAP:
                out.writeInt(((Map<?, ?>) value).size());
                for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                    writeDatum(out, entry.getKey());
                    writeDatum(out, entry.getValue());
                }
                break;
            default: throw new IOException("a " + value.getClass().getName() + " is not a Pig value");
        }
        if (bytes != null) out.write(bytes);
    }

    static void writeTuples(DataOutput out, DataBag bag) throws IOException {
        out.writeLong(bag.size());
        for (Tuple tuple : bag) writeDatum(out, tuple);
    }

    public static Object readDatum(DataInput in) throws IOException {
        return readDatum(in, in.readByte());
    }

    public static Object readDatum(DataInput in, byte type) throws IOException {
        switch (type) {
            case DataType.NULL: return null;
            case DataType.BOOLEAN: return in.readBoolean();
            case DataType.BYTE: return in.readByte();
            case DataType.INTEGER: return in.readInt();
            case DataType.LONG: return in.readLong();
            case DataType.FLOAT: return in.readFloat();
            case DataType.DOUBLE: return in.readDouble();
            case DataType.CHARARRAY: return readBytes(in, in.readUnsignedShort()).toString();
            case DataType.BIGCHARARRAY: return readBytes(in, in.readInt()).toString();
            case DataType.BYTEARRAY: return readBytes(in, in.readInt());
            case DataType.BIGINTEGER: return new BigInteger(readBytes(in, in.readInt()).get());
            case DataType.BIGDECIMAL: return new BigDecimal(readBytes(in, in.readInt()).toString());
            case DataType.DATETIME:
                return new DateTime(in.readLong(), DateTimeZone.forOffsetMillis(in.readShort() * 60_000));
            case DataType.TUPLE: return bytesToTuple(in);
            case DataType.BAG: return bytesToBag(in);
            case DataType.MAP: return bytesToMap(in);
            default: throw new IOException("no Pig type has the code " + type);
        }
    }

    private static DataByteArray readBytes(DataInput in, int count) throws IOException {
        byte[] bytes = new byte[count];
        in.readFully(bytes);
        return new DataByteArray(bytes);
    }

    public static Tuple bytesToTuple(DataInput in) throws IOException {
        Tuple tuple = new DefaultTuple();
        for (int left = in.readInt(); left > 0; left--) tuple.append(readDatum(in));
        return tuple;
    }

    public static DataBag bytesToBag(DataInput in) throws IOException {
        DataBag bag = new DefaultDataBag();
        for (long left = in.readLong(); left > 0; left--) bag.add((Tuple) readDatum(in));
        return bag;
    }

    public static Map<String, Object> bytesToMap(DataInput in) throws IOException {
        Map<String, Object> map = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) map.put((String) readDatum(in), readDatum(in));
        return map;
    }
}
