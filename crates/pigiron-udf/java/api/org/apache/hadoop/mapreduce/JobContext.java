package org.apache.hadoop.mapreduce;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** What formats may know about their job. */
public interface JobContext {
    Configuration getConfiguration();

    JobID getJobID();

    String getJobName();

    Path getWorkingDirectory() throws IOException;
}
