package org.apache.hadoop.mapreduce.lib.output;

import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import pigiron.api.PartFile;

/** Writes a line per record: the key, a separator and the value, leaving out what is null. */
public class TextOutputFormat<K, V> extends FileOutputFormat<K, V> {
    @Override
    public RecordWriter<K, V> getRecordWriter(TaskAttemptContext task)
            throws IOException, InterruptedException {
        String separator = task.getConfiguration().get("mapreduce.output.textoutputformat.separator", "\t");
        return new LineRecordWriter<>(PartFile.create(this, task), separator);
    }

    protected static class LineRecordWriter<K, V> extends RecordWriter<K, V> {
        protected DataOutputStream out;
        private final byte[] separator;

        public LineRecordWriter(DataOutputStream out) {
            this(out, "\t");
        }

        public LineRecordWriter(DataOutputStream out, String separator) {
            this.out = out;
            this.separator = separator.getBytes(StandardCharsets.UTF_8);
        }

        private static boolean isPresent(Object part) {
            return part != null && !(part instanceof NullWritable);
        }

        private void put(Object part) throws IOException {
            Text text = part instanceof Text ? (Text) part : new Text(part.toString());
            out.write(text.getBytes(), 0, text.getLength());
        }

        @Override
        public void write(K key, V value) throws IOException {
            if (isPresent(key)) put(key);
            if (isPresent(key) && isPresent(value)) out.write(separator);
            if (isPresent(value)) put(value);
            if (isPresent(key) || isPresent(value)) out.write('\n');
        }

        @Override
        public void close(TaskAttemptContext task) throws IOException {
            out.close();
        }
    }
}
