package org.apache.hadoop.mapreduce;

import java.io.IOException;

/** Makes the output of tasks, and then of their job, final. */
public abstract class OutputCommitter {
    public abstract void setupJob(JobContext job) throws IOException;

    public abstract void setupTask(TaskAttemptContext task) throws IOException;

    public abstract boolean needsTaskCommit(TaskAttemptContext task) throws IOException;

    public abstract void commitTask(TaskAttemptContext task) throws IOException;

    public abstract void abortTask(TaskAttemptContext task) throws IOException;

    public void cleanupJob(JobContext job) throws IOException {}

    /** Older committers finish their work in cleanupJob. */
    public void commitJob(JobContext job) throws IOException {
        cleanupJob(job);
    }

    public void abortJob(JobContext job, JobStatus.State outcome) throws IOException {
        cleanupJob(job);
    }
}
