package org.apache.pig.impl.util;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** PigStorage's text form of rows. */
public final class StorageUtil {
    /** Takes one character, or a backslash and then t, x with hex digits or u with decimal digits. */
    public static byte parseFieldDel(String delimiter) {
        String text = delimiter == null ? "" : delimiter.replaceFirst("(?s)^'(.+)'$", "$1");
        if (text.length() == 1) return (byte) text.charAt(0);
        if (text.startsWith("\\t")) return '\t';
        if (text.startsWith("\\x")) return (byte) Integer.parseInt(text.substring(2), 16);
        if (text.startsWith("\\u")) return (byte) Integer.parseInt(text.substring(2));
        throw new IllegalArgumentException("a delimiter must be one character, not '" + delimiter + "'");
    }

    public static void putField(OutputStream out, Object value) throws IOException {
        switch (DataType.findType(value)) {
            case DataType.NULL: break;
            case DataType.TUPLE: putAll(out, '(', (Tuple) value, ')'); break;
            case DataType.BAG: putAll(out, '{', (DataBag) value, '}'); break;
            case DataType.MAP: putAll(out, '[', ((Map<?, ?>) value).entrySet(), ']'); break;
            default: out.write(DataType.toBytes(value));
        }
    }

    private static void putAll(OutputStream out, char open, Iterable<?> items, char close)
            throws IOException {
        out.write(open);
        for (Iterator<?> rest = items.iterator(); rest.hasNext();) {
            Object item = rest.next();
            if (open == '[') {
                putField(out, ((Map.Entry<?, ?>) item).getKey());
                out.write('#');
                item = ((Map.Entry<?, ?>) item).getValue();
            }
            putField(out, item);
            if (rest.hasNext()) out.write(',');
        }
        out.write(close);
    }

    public static Tuple textToTuple(Text line, byte delimiter) {
        return bytesToTuple(line.getBytes(), 0, line.getLength(), delimiter);
    }

    public static Tuple bytesToTuple(byte[] bytes, int start, int end, byte delimiter) {
        Tuple row = TupleFactory.getInstance().newTuple();
        for (int from = start, at = start; at <= end; at++) {
            if (at < end && bytes[at] != delimiter) continue;
            row.append(from == at ? null : new DataByteArray(bytes, from, at));
            from = at + 1;
        }
        return row;
    }
}
