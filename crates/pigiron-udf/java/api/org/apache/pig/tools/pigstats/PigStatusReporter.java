package org.apache.pig.tools.pigstats;

import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.util.Progressable;
import pigiron.api.Counters;

/** Gives functions their counters. */
public class PigStatusReporter implements Progressable {
    private static final PigStatusReporter INSTANCE = new PigStatusReporter();

    private PigStatusReporter() {}

    public static PigStatusReporter getInstance() {
        return INSTANCE;
    }

    public Counter getCounter(Enum<?> key) {
        return Counters.get(key);
    }

    public Counter getCounter(String group, String name) {
        return Counters.get(group, name);
    }

    public boolean incrCounter(Enum<?> key, long amount) {
        getCounter(key).increment(amount);
        return true;
    }

    public boolean incrCounter(String group, String name, long amount) {
        getCounter(group, name).increment(amount);
        return true;
    }

    /** Tasks never time out and have no status page, so nothing listens to this or to setStatus. */
    @Override
    public void progress() {}

    public void setStatus(String status) {}
}
