package org.apache.hadoop.mapreduce.lib.output;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Lets tasks write straight into the output folder, which pigiron itself stages and commits. */
public class FileOutputCommitter extends OutputCommitter {
    private final Path folder;

    public FileOutputCommitter(Path folder, TaskAttemptContext task) throws IOException {
        this.folder = folder;
    }

    public Path getWorkPath() throws IOException {
        return folder;
    }

    @Override
    public void setupJob(JobContext job) throws IOException {}

    @Override
    public void setupTask(TaskAttemptContext task) throws IOException {}

    @Override
    public boolean needsTaskCommit(TaskAttemptContext task) throws IOException {
        return false;
    }

    @Override
    public void commitTask(TaskAttemptContext task) throws IOException {}

    @Override
    public void abortTask(TaskAttemptContext task) throws IOException {}
}
