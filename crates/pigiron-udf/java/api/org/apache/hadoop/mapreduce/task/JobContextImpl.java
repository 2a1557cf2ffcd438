package org.apache.hadoop.mapreduce.task;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;

/** A job's context. It shares a JobConf and copies any other configuration. */
public class JobContextImpl implements JobContext {
    protected final JobConf conf;
    private final JobID job;

    public JobContextImpl(Configuration conf, JobID job) {
        this.conf = conf instanceof JobConf ? (JobConf) conf : new JobConf(conf);
        this.job = job;
    }

    @Override
    public Configuration getConfiguration() {
        return conf;
    }

    @Override
    public JobID getJobID() {
        return job;
    }

    @Override
    public String getJobName() {
        return conf.getJobName();
    }

    @Override
    public Path getWorkingDirectory() throws IOException {
        return FileSystem.get(conf).getWorkingDirectory();
    }
}
