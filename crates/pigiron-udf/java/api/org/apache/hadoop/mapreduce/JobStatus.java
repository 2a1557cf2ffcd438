package org.apache.hadoop.mapreduce;

/** How a job stands. */
public class JobStatus {
    private JobStatus() {}

    /** What a committer is told when its job is abandoned. */
    public enum State {
        RUNNING, SUCCEEDED, FAILED, PREP, KILLED
    }
}
