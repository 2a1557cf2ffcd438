package pigiron.api;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.pig.PigWarning;

/** The totals that functions count, kept for the whole process until the host collects them. */
public final class Counters {
    private static final Map<String, Map<String, Total>> GROUPS = new ConcurrentHashMap<>();

    private Counters() {}

    public static Counter get(Enum<?> key) {
        return get(key.getDeclaringClass().getName(), key.name());
    }

    public static Counter get(String group, String name) {
        // Java 8's computeIfAbsent locks even when the key is there.
        Map<String, Total> totals = GROUPS.get(group);
        if (totals == null) totals = GROUPS.computeIfAbsent(group, absent -> new ConcurrentHashMap<>());
        Total total = totals.get(name);
        return total != null ? total : totals.computeIfAbsent(name, Total::new);
    }

    /** Counts a warning under its kind, which is all that Pig keeps of repeated warnings. */
    public static void warning(Enum<?> kind) {
        get(kind == null ? PigWarning.UDF_WARNING_1 : kind).increment(1);
    }

    /** What was counted since the last call, under keys of the form "group: name". */
    public static Map<String, Long> drain() {
        Map<String, Long> counted = new TreeMap<>();
        // Totals are zeroed, not removed, because functions hold on to them.
        GROUPS.forEach((group, totals) -> totals.forEach((name, total) -> {
            long value = total.value.getAndSet(0);
            if (value != 0) counted.put(group + ": " + name, value);
        }));
        return counted;
    }

    private static final class Total implements Counter {
        private final AtomicLong value = new AtomicLong();
        private final String name;
        private String displayName;

        Total(String name) {
            this.name = name;
            displayName = name;
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public String getDisplayName() {
            return displayName;
        }

        @Override
        public void setDisplayName(String displayName) {
            this.displayName = displayName;
        }

        @Override
        public long getValue() {
            return value.get();
        }

        @Override
        public void setValue(long total) {
            value.set(total);
        }

        @Override
        public void increment(long amount) {
            value.addAndGet(amount);
        }

        @Override
        public Counter getUnderlyingCounter() {
            return this;
        }

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeLong(getValue());
        }

        @Override
        public void readFields(DataInput in) throws IOException {
            setValue(in.readLong());
        }
    }
}
