package org.apache.pig.tools.counters;

import pigiron.api.Counters;

/** Counts without asking whether a task has started. */
public class PigCounterHelper {
    public void incrCounter(String group, String name, long amount) {
        Counters.get(group, name).increment(amount);
    }

    public void incrCounter(Enum<?> key, long amount) {
        Counters.get(key).increment(amount);
    }
}
