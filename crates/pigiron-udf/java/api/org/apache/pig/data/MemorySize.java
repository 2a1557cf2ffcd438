package org.apache.pig.data;

import java.util.Map;

/** Rough sizes of values on the heap. */
final class MemorySize {
    private MemorySize() {}

    static long ofAll(Iterable<?> values) {
        long size = 64;
        for (Object value : values) size += 8 + of(value);
        return size;
    }

    private static long of(Object value) {
        if (value instanceof String) return 40 + 2L * ((String) value).length();
        if (value instanceof DataByteArray) return 32 + ((DataByteArray) value).size();
        if (value instanceof Iterable) return ofAll((Iterable<?>) value);
        if (value instanceof Map) return of(((Map<?, ?>) value).keySet()) + of(((Map<?, ?>) value).values());
        return value == null ? 0 : 16;
    }
}
