package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.StorageUtil;
import pigiron.api.PartFile;

/** Writes tuples as PigStorage does. */
@SuppressWarnings("rawtypes")
public class PigTextOutputFormat extends TextOutputFormat<WritableComparable, Tuple> {
    private final byte delimiter;

    public PigTextOutputFormat(byte delimiter) {
        this.delimiter = delimiter;
    }

    @Override
    public RecordWriter<WritableComparable, Tuple> getRecordWriter(TaskAttemptContext task)
            throws IOException, InterruptedException {
        return new PigLineRecordWriter(PartFile.create(this, task), delimiter);
    }

    protected static class PigLineRecordWriter
            extends TextOutputFormat.LineRecordWriter<WritableComparable, Tuple> {
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();
        private final byte delimiter;

        public PigLineRecordWriter(DataOutputStream out, byte delimiter) {
            super(out);
            this.delimiter = delimiter;
        }

        @Override
        public void write(WritableComparable ignored, Tuple row) throws IOException {
            line.reset();
            for (int i = 0; i < row.size(); i++) {
                if (i > 0) line.write(delimiter);
                StorageUtil.putField(line, row.get(i));
            }
            line.write('\n');
            line.writeTo(out);
        }
    }
}
