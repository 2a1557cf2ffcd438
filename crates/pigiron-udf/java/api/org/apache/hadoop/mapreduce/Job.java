package org.apache.hadoop.mapreduce;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.task.JobContextImpl;

/** The settings that loaders and storers fill in. It cannot be submitted. */
public class Job extends JobContextImpl {
    public Job() throws IOException {
        this(new Configuration());
    }

    public Job(Configuration conf) throws IOException {
        super(new JobConf(conf), null);
    }

    public static Job getInstance() throws IOException {
        return new Job();
    }

    public static Job getInstance(Configuration conf) throws IOException {
        return new Job(conf);
    }

    public void setJobName(String name) {
        conf.set("mapreduce.job.name", name);
    }

    public void setOutputKeyClass(Class<?> type) {
        conf.set("mapreduce.job.output.key.class", type.getName());
    }

    public void setOutputValueClass(Class<?> type) {
        conf.set("mapreduce.job.output.value.class", type.getName());
    }
}
