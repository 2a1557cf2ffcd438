package org.apache.hadoop.mapreduce;

import java.io.IOException;

/** Checks an output and makes its writers. */
public abstract class OutputFormat<K, V> {
    public abstract RecordWriter<K, V> getRecordWriter(TaskAttemptContext task)
            throws IOException, InterruptedException;

    public abstract void checkOutputSpecs(JobContext job) throws IOException, InterruptedException;

    public abstract OutputCommitter getOutputCommitter(TaskAttemptContext task)
            throws IOException, InterruptedException;
}
