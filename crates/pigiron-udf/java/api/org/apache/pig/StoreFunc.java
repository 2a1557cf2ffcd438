package org.apache.pig;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import pigiron.api.Counters;

/** The base of storers. */
public abstract class StoreFunc implements StoreFuncInterface {
    @Override
    public String relToAbsPathForStoreLocation(String location, Path workingFolder) throws IOException {
        return LoadFunc.getAbsolutePath(location, workingFolder);
    }

    @Override
    public void setStoreFuncUDFContextSignature(String signature) {}

    @Override
    public void checkSchema(ResourceSchema schema) throws IOException {}

    @Override
    public void cleanupOnFailure(String location, Job job) throws IOException {
        cleanupOnFailureImpl(location, job);
    }

    public static void cleanupOnFailureImpl(String location, Job job) throws IOException {
        Path output = new Path(location);
        output.getFileSystem(job.getConfiguration()).delete(output, true);
    }

    @SuppressWarnings("rawtypes")
    public void warn(String message, Enum kind) {
        Counters.warning(kind);
    }
}
