package org.apache.hadoop.mapreduce.task;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import pigiron.api.Counters;

/** A task's context. */
public class TaskAttemptContextImpl extends JobContextImpl implements TaskAttemptContext {
    private final TaskAttemptID attempt;
    private String status = "";

    public TaskAttemptContextImpl(Configuration conf, TaskAttemptID attempt) {
        super(conf, attempt.getJobID());
        this.attempt = attempt;
    }

    @Override
    public TaskAttemptID getTaskAttemptID() {
        return attempt;
    }

    @Override
    public void setStatus(String status) {
        this.status = status;
    }

    @Override
    public String getStatus() {
        return status;
    }

    @Override
    public Counter getCounter(Enum<?> key) {
        return Counters.get(key);
    }

    @Override
    public Counter getCounter(String group, String name) {
        return Counters.get(group, name);
    }

    /** Tasks never time out, so nothing listens. */
    @Override
    public void progress() {}
}
