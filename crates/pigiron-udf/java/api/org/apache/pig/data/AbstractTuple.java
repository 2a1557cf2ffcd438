package org.apache.pig.data;

import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.pig.backend.executionengine.ExecException;

/** What any tuple can derive from its fields. */
@SuppressWarnings({"overrides", "serial"})
public abstract class AbstractTuple implements Tuple {
    @Override
    public Iterator<Object> iterator() {
        return getAll().iterator();
    }

    @Override
    public boolean isNull(int index) throws ExecException {
        return get(index) == null;
    }

    @Override
    public byte getType(int index) throws ExecException {
        return DataType.findType(get(index));
    }

    @Override
    public String toDelimitedString(String delimiter) throws ExecException {
        StringJoiner text = new StringJoiner(delimiter);
        for (Object field : this) text.add(Objects.toString(field, ""));
        return text.toString();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Tuple && compareTo(other) == 0;
    }

    @Override
    @SuppressWarnings("unchecked")
    public String toString() {
        StringJoiner text = new StringJoiner(",", "(", ")");
        for (Object field : this) {
            boolean isMap = field instanceof Map;
            text.add(isMap ? DataType.mapToString((Map<String, Object>) field) : Objects.toString(field, ""));
        }
        return text.toString();
    }
}
