package org.apache.pig.bzip2r;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigFileInputFormat;

/** Lines of .bz2 files, given real Hadoop's codec. Many loaders name this class and so need it to link. */
public class Bzip2TextInputFormat extends PigFileInputFormat<LongWritable, Text> {
    @Override
    public RecordReader<LongWritable, Text> createRecordReader(InputSplit split, TaskAttemptContext task)
            throws IOException, InterruptedException {
        Path file = ((FileSplit) split).getPath();
        if (!file.getName().endsWith(".bz2")) {
            throw new IOException("cannot read " + file + " as bzip2, since its name does not end in .bz2");
        }
        return new LineRecordReader();
    }
}
