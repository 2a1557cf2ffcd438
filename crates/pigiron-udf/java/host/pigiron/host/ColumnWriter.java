package pigiron.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Encodes each value as it is added: a function may return the same object again, changed. */
final class ColumnWriter {
    private static final int BYTE_LIMIT = 1 << 30;
    private static final int DEPTH_LIMIT = 200;

    private ByteBuffer sizes = buffer(256);
    private ByteBuffer data = buffer(1024);

    void add(Object value) throws IOException {
        int start = data.position();
        put(value, 0);
        sizes = withRoom(sizes, 4).putInt(data.position() - start - 1);
    }

    int bytes() {
        return 8 + sizes.position() + data.position();
    }

    void writeTo(OutputStream out) throws IOException {
        out.write(buffer(8).putInt(sizes.position() / 4).putInt(data.position()).array());
        out.write(sizes.array(), 0, sizes.position());
        out.write(data.array(), 0, data.position());
    }

    private void put(Object value, int depth) throws IOException {
        if (value instanceof String) {
            putText(Values.TEXT, value);
        } else if (value instanceof Integer) {
            tagged(Values.INT, 4).putInt((Integer) value);
        } else if (value instanceof Long) {
            tagged(Values.LONG, 8).putLong((Long) value);
        } else if (value instanceof Double) {
            tagged(Values.DOUBLE, 8).putDouble((Double) value);
        } else if (value instanceof DataByteArray) {
            put(((DataByteArray) value).get(), depth);
        } else if (value instanceof byte[]) {
            tagged(Values.BYTES, ((byte[]) value).length).put((byte[]) value);
        } else if (value instanceof Boolean) {
            tagged(Values.BOOLEAN, 1).put((byte) ((Boolean) value ? 1 : 0));
        } else if (value instanceof Tuple) {
            putItems(Values.TUPLE, ((Tuple) value).getAll(), depth);
        } else if (value != null) {
            putRare(value, depth);
        }
    }

    private void putRare(Object value, int depth) throws IOException {
        if (value instanceof DataBag) {
            putItems(Values.BAG, (DataBag) value, depth);
        } else if (value instanceof Map) {
            putItems(Values.MAP, ((Map<?, ?>) value).entrySet(), depth);
        } else if (value instanceof Float) {
            tagged(Values.FLOAT, 4).putFloat((Float) value);
        } else if (value instanceof DateTime) {
            DateTime time = (DateTime) value;
            tagged(Values.DATETIME, 16).putInt(Zones.code(time)).putInt(0).putLong(time.getMillis());
        } else if (value instanceof BigInteger) {
            putText(Values.BIGINTEGER, value);
        } else if (value instanceof BigDecimal) {
            putText(Values.BIGDECIMAL, value);
        } else if (value instanceof Short || value instanceof Byte) {
            put(((Number) value).intValue(), depth);
        } else if (value instanceof CharSequence || value instanceof Character) {
            putText(Values.TEXT, value);
        } else {
            throw new Refusal("it gave a " + value.getClass().getName() + ", which is not a Pig type");
        }
    }

    private void putItems(byte tag, Iterable<?> items, int depth) throws IOException {
        if (depth > DEPTH_LIMIT) {
            throw new Refusal("it gave a value nested deeper than the limit of " + DEPTH_LIMIT);
        }
        tagged(tag, 0);
        for (Object item : items) {
            data = withRoom(data, 4).putInt(0);
            int start = data.position();
            if (tag == Values.MAP) {
                Map.Entry<?, ?> entry = (Map.Entry<?, ?>) item;
                String key = String.valueOf(entry.getKey());
                putItems(Values.TUPLE, Arrays.asList(key, entry.getValue()), depth);
            } else {
                put(item, depth + 1);
            }
            data.putInt(start - 4, data.position() - start);
        }
    }

    private void putText(byte tag, Object value) throws IOException {
        byte[] text = value.toString().getBytes(UTF_8);
        tagged(tag, text.length).put(text);
    }

    private ByteBuffer tagged(byte tag, int content) throws IOException {
        data = withRoom(data, 1 + content);
        return data.put(tag);
    }

    private static ByteBuffer withRoom(ByteBuffer full, int more) throws IOException {
        if (full.remaining() >= more) {
            return full;
        }
        long needed = (long) full.position() + more;
        if (needed > BYTE_LIMIT) {
            throw new Refusal("its results pass the limit of 1 GiB");
        }
        return buffer((int) Math.min(BYTE_LIMIT, 3 * needed)).put(full.array(), 0, full.position());
    }

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
