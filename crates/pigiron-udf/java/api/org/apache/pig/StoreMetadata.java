package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;

/** A storer that also records what it knows about its output. */
public interface StoreMetadata {
    void storeSchema(ResourceSchema schema, String location, Job job) throws IOException;

    void storeStatistics(ResourceStatistics statistics, String location, Job job) throws IOException;
}
