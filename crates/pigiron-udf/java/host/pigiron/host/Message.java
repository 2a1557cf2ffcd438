package pigiron.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.Tuple;

/** A request or a reply: named values, and columns of rows. */
public final class Message {
    final Map<String, Object> values;
    final List<ColumnReader> input = new ArrayList<>();
    final List<ColumnWriter> output = new ArrayList<>();

    public Message() {
        this(new HashMap<>());
    }

    Message(Map<String, Object> values) {
        this.values = values;
    }

    /** A list is sent as a tuple. */
    public Message with(String name, Object value) {
        values.put(name, value instanceof List ? Values.tuple((List<?>) value) : value);
        return this;
    }

    Message with(ColumnWriter column) {
        output.add(column);
        return this;
    }

    public Object get(String name) {
        return values.get(name);
    }

    public String text(String name) {
        return (String) get(name);
    }

    public boolean is(String name) {
        return Boolean.TRUE.equals(get(name));
    }

    public long count(String name) {
        return ((Number) get(name)).longValue();
    }

    int number(String name) {
        return (int) count(name);
    }

    @SuppressWarnings("unchecked")
    public <T> List<T> list(String name) {
        return get(name) == null ? Collections.emptyList() : (List<T>) ((Tuple) get(name)).getAll();
    }

    @SuppressWarnings("unchecked")
    public <T> Map<String, T> map(String name) {
        return get(name) == null ? Collections.emptyMap() : (Map<String, T>) get(name);
    }

    public Message part(String name) {
        return new Message(map(name));
    }

    public List<Message> parts(String name) {
        List<Message> parts = new ArrayList<>();
        this.<Map<String, Object>>list(name).forEach(part -> parts.add(new Message(part)));
        return parts;
    }

    /** The next row of the input columns. The members of a column that is listed in `spread` stand for it. */
    public Tuple nextRow(boolean[] spread) throws IOException {
        List<Object> row = new ArrayList<>(spread.length);
        for (int at = 0; at < spread.length; at++) {
            Object value = input.get(at).next();
            if (spread[at] && value != null) {
                row.addAll(((Tuple) value).getAll());
            } else {
                row.add(value);
            }
        }
        return Values.TUPLES.newTupleNoCopy(row);
    }

    public boolean[] spread() {
        boolean[] spread = new boolean[input.size()];
        this.<Integer>list("spread").forEach(at -> spread[at] = true);
        return spread;
    }
}
