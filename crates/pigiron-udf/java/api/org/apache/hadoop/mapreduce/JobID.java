package org.apache.hadoop.mapreduce;

import java.util.Locale;

/** Names a job, as in job_local_0001. */
public class JobID extends ID {
    private final String tracker;

    public JobID() {
        this("", 0);
    }

    public JobID(String tracker, int id) {
        super(id);
        this.tracker = tracker;
    }

    public String getJtIdentifier() {
        return tracker;
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "job_%s_%04d", tracker, id);
    }
}
