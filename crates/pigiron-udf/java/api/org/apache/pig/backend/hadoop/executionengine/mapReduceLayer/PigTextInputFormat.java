package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import pigiron.api.Locations;

/** Lines of text, from subfolders too, also on real Hadoop. */
public class PigTextInputFormat extends TextInputFormat {
    @Override
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        return Locations.filesUnder(super.listStatus(job), Locations.VISIBLE, job.getConfiguration());
    }
}
