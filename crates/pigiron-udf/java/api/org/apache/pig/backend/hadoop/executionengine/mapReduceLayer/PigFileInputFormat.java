package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import pigiron.api.Locations;

/** A file format that descends into subfolders, also on real Hadoop. */
public abstract class PigFileInputFormat<K, V> extends FileInputFormat<K, V> {
    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        return Locations.filesUnder(super.listStatus(job), Locations.VISIBLE, job.getConfiguration());
    }
}
