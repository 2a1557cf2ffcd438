package pigiron.api;

import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** Creates a task's output file, compressed if the job asks for that. */
public final class PartFile {
    private PartFile() {}

    public static DataOutputStream create(FileOutputFormat<?, ?> format, TaskAttemptContext task)
            throws IOException {
        Configuration conf = task.getConfiguration();
        CompressionCodec codec = null;
        if (FileOutputFormat.getCompressOutput(task)) {
            Class<?> chosen = FileOutputFormat.getOutputCompressorClass(task, GzipCodec.class);
            codec = (CompressionCodec) ReflectionUtils.newInstance(chosen, conf);
        }
        Path path = format.getDefaultWorkFile(task, codec == null ? "" : codec.getDefaultExtension());
        DataOutputStream file = path.getFileSystem(conf).create(path, false);
        return codec == null ? file : new DataOutputStream(codec.createOutputStream(file));
    }
}
