package org.apache.pig.builtin;

import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.pig.LoadCaster;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.CastUtils;

/** Reads tuples, bags and maps from PigStorage's text, and fails with an IOException if it is malformed. */
final class NestedText {
    private static final String OPENERS = "({[";
    private static final String CLOSERS = ")}]";

    private final LoadCaster caster;
    private final byte[] text;
    private int at;

    NestedText(LoadCaster caster, byte[] text) {
        this.caster = caster;
        this.text = text;
    }

    /** The field's type must be a tuple, a bag or a map. */
    Object read(byte type, ResourceFieldSchema field) throws IOException {
        ResourceSchema schema = field == null ? null : field.getSchema();
        ResourceFieldSchema[] parts = schema == null ? new ResourceFieldSchema[0] : schema.getFields();
        if (type == DataType.TUPLE) return tuple(parts);
        ResourceFieldSchema element = parts.length == 0 ? null : parts[0];
        return type == DataType.BAG ? bag(element) : map(element);
    }

    private DataBag bag(ResourceFieldSchema element) throws IOException {
        DataBag bag = BagFactory.getInstance().newDefaultBag();
        upTo("{");
        do {
            Object tuple = read(DataType.TUPLE, element);
            if (tuple != null) bag.add((Tuple) tuple);
            upTo(",}");
        } while (stoppedAt(','));
        return bag;
    }

    /** Null when the enclosing bag ends first. */
    private Tuple tuple(ResourceFieldSchema[] fields) throws IOException {
        upTo("(}");
        if (stoppedAt('}')) {
            at--;
            return null;
        }
        Tuple tuple = TupleFactory.getInstance().newTuple();
        for (ResourceFieldSchema field : fields) {
            String stop = tuple.size() < fields.length - 1 ? "," : ")";
            if (DataType.isComplex(field.getType())) {
                tuple.append(read(field.getType(), field));
                upTo(stop);
            } else {
                tuple.append(CastUtils.convertToType(caster, upTo(stop), field, field.getType()));
            }
        }
        while (!stoppedAt(')')) tuple.append(new DataByteArray(balancedUpTo(')')));
        return tuple;
    }

    private Map<String, Object> map(ResourceFieldSchema values) throws IOException {
        Map<String, Object> map = new HashMap<>();
        upTo("[");
        if (at < text.length && text[at] == ']') {
            at++;
            return map;
        }
        do {
            String key = caster.bytesToCharArray(upTo("#"));
            if (key.isEmpty()) throw new IOException("a map's key is empty");
            map.put(key, value(balancedUpTo(']'), values));
        } while (stoppedAt(','));
        return map;
    }

    private Object value(byte[] bytes, ResourceFieldSchema field) throws IOException {
        if (bytes.length == 0) return null;
        byte type = field == null ? DataType.BYTEARRAY : field.getType();
        if (DataType.isComplex(type)) return new NestedText(caster, bytes).read(type, field);
        return CastUtils.convertToType(caster, bytes, field, type);
    }

    private int next() throws IOException {
        if (at == text.length) throw new EOFException("a bracket or a field is missing");
        return text[at++] & 0xff;
    }

    private boolean stoppedAt(char stop) {
        return text[at - 1] == stop;
    }

    /** Consumes the first of the stops, and gives what came before it. */
    private byte[] upTo(String stops) throws IOException {
        int start = at;
        while (stops.indexOf(next()) < 0) continue;
        return Arrays.copyOfRange(text, start, at - 1);
    }

    /** The same for a comma or the closer, outside any nested brackets. */
    private byte[] balancedUpTo(char closer) throws IOException {
        int start = at;
        String awaited = "";
        for (int c = next(); !awaited.isEmpty() || c != ',' && c != closer; c = next()) {
            if (OPENERS.indexOf(c) >= 0) {
                awaited = CLOSERS.charAt(OPENERS.indexOf(c)) + awaited;
            } else if (awaited.indexOf(c) == 0) {
                awaited = awaited.substring(1);
            } else if (CLOSERS.indexOf(c) >= 0 && (awaited.isEmpty() || closer == ')')) {
                // Only inside a map's value does a bracket of the wrong kind pass as text.
                throw new IOException("a bracket closes nothing");
            }
        }
        return Arrays.copyOfRange(text, start, at - 1);
    }
}
