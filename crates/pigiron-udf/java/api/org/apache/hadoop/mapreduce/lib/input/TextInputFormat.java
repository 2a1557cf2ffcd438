package org.apache.hadoop.mapreduce.lib.input;

import java.nio.charset.StandardCharsets;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Lines of text, keyed by their byte offsets. */
public class TextInputFormat extends FileInputFormat<LongWritable, Text> {
    private static byte[] delimiter(JobContext job) {
        String chosen = job.getConfiguration().get("textinputformat.record.delimiter", "");
        return chosen.getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public RecordReader<LongWritable, Text> createRecordReader(InputSplit split, TaskAttemptContext task) {
        return new LineRecordReader(delimiter(task));
    }

    /** A longer delimiter, such as a blank line, may overlap itself, so it is read from the start. */
    @Override
    protected boolean isSplitable(JobContext job, Path file) {
        return delimiter(job).length <= 1
                && new CompressionCodecFactory(job.getConfiguration()).getCodec(file) == null;
    }
}
