package pigiron.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;

/** Makes a column's values one at a time, so that each dies young. */
final class ColumnReader {
    private final ByteBuffer bytes;
    private int nextSize;
    private int nextValue;

    /** Moves `bytes` past the column. */
    ColumnReader(ByteBuffer bytes) {
        this.bytes = bytes;
        int rows = bytes.getInt();
        int length = bytes.getInt();
        nextSize = bytes.position();
        nextValue = nextSize + 4 * rows;
        bytes.position(nextValue + length);
    }

    Object next() throws IOException {
        int start = nextValue;
        nextValue += bytes.getInt(nextSize) + 1;
        nextSize += 4;
        return value(start, nextValue);
    }

    private Object value(int tag, int end) throws IOException {
        if (tag == end) {
            return null;
        }
        int start = tag + 1;
        switch (bytes.get(tag)) {
            case Values.TEXT:
                return text(start, end);
            case Values.INT:
                return bytes.getInt(start);
            case Values.LONG:
                return bytes.getLong(start);
            case Values.DOUBLE:
                return bytes.getDouble(start);
            case Values.BYTES:
                return new DataByteArray(Arrays.copyOfRange(bytes.array(), start, end));
            case Values.TUPLE:
                return Values.TUPLES.newTupleNoCopy(items(start, end));
            default:
                return rareValue(bytes.get(tag), start, end);
        }
    }

    private Object rareValue(byte tag, int start, int end) throws IOException {
        switch (tag) {
            case Values.BOOLEAN:
                return bytes.get(start) == 1;
            case Values.FLOAT:
                return bytes.getFloat(start);
            case Values.DATETIME:
                return new DateTime(bytes.getLong(start + 8), Zones.of(bytes.getInt(start)));
            case Values.BIGINTEGER:
                return new BigInteger(text(start, end));
            case Values.BIGDECIMAL:
                return new BigDecimal(text(start, end));
            case Values.BAG:
                return Values.BAGS.newDefaultBag(this.<Tuple>items(start, end));
            case Values.MAP:
                Map<String, Object> map = new HashMap<>();
                for (Tuple entry : this.<Tuple>items(start, end)) {
                    map.put((String) entry.get(0), entry.get(1));
                }
                return map;
            default:
                throw new IOException("a value has the unknown type " + tag);
        }
    }

    private String text(int start, int end) {
        return new String(bytes.array(), start, end - start, UTF_8);
    }

    @SuppressWarnings("unchecked")
    private <T> List<T> items(int start, int end) throws IOException {
        List<T> items = new ArrayList<>(4);
        for (int at = start; at < end; at += 4 + bytes.getInt(at)) {
            items.add((T) value(at + 4, at + 4 + bytes.getInt(at)));
        }
        return items;
    }
}
