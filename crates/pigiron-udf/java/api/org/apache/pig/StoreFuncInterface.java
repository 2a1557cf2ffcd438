package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.pig.data.Tuple;

/** A storer. */
@SuppressWarnings("rawtypes")
public interface StoreFuncInterface {
    String relToAbsPathForStoreLocation(String location, Path workingFolder) throws IOException;

    void setStoreFuncUDFContextSignature(String signature);

    void setStoreLocation(String location, Job job) throws IOException;

    void checkSchema(ResourceSchema schema) throws IOException;

    OutputFormat getOutputFormat() throws IOException;

    void prepareToWrite(RecordWriter writer) throws IOException;

    void putNext(Tuple row) throws IOException;

    void cleanupOnFailure(String location, Job job) throws IOException;

    /** Has a body because the oldest storers lack it. */
    default void cleanupOnSuccess(String location, Job job) throws IOException {}

    /** Null when the storer does not say. */
    default Boolean supportsParallelWriteToStoreLocation() {
        return null;
    }
}
