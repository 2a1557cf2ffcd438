package org.apache.hadoop.mapred;

import org.apache.hadoop.conf.Configuration;

/** The configuration of a job. */
public class JobConf extends Configuration {
    public JobConf() {}

    public JobConf(Configuration other) {
        super(other);
    }

    public String getJobName() {
        return get("mapreduce.job.name", "");
    }
}
