package org.apache.hadoop.mapreduce;

import org.apache.hadoop.util.Progressable;

/** What readers and writers may know about their task. */
public interface TaskAttemptContext extends JobContext, Progressable {
    TaskAttemptID getTaskAttemptID();

    void setStatus(String status);

    String getStatus();

    Counter getCounter(Enum<?> key);

    Counter getCounter(String group, String name);
}
