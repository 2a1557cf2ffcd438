package org.apache.hadoop.mapreduce.lib.output;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskID;

/** The base of formats that write one file per task into a folder. */
public abstract class FileOutputFormat<K, V> extends OutputFormat<K, V> {
    public static final String OUTDIR = "mapreduce.output.fileoutputformat.outputdir";
    public static final String COMPRESS = "mapreduce.output.fileoutputformat.compress";
    public static final String COMPRESS_CODEC = "mapreduce.output.fileoutputformat.compress.codec";
    protected static final String BASE_OUTPUT_NAME = "mapreduce.output.basename";

    public static void setOutputPath(Job job, Path folder) {
        Configuration conf = job.getConfiguration();
        try {
            conf.set(OUTDIR, folder.getFileSystem(conf).makeQualified(folder).toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    public static Path getOutputPath(JobContext job) {
        String folder = job.getConfiguration().get(OUTDIR);
        return folder == null ? null : new Path(folder);
    }

    public static void setCompressOutput(Job job, boolean compress) {
        job.getConfiguration().setBoolean(COMPRESS, compress);
    }

    public static boolean getCompressOutput(JobContext job) {
        return job.getConfiguration().getBoolean(COMPRESS, false);
    }

    public static void setOutputCompressorClass(Job job, Class<? extends CompressionCodec> codec) {
        setCompressOutput(job, true);
        job.getConfiguration().setClass(COMPRESS_CODEC, codec, CompressionCodec.class);
    }

    public static Class<? extends CompressionCodec> getOutputCompressorClass(JobContext job,
            Class<? extends CompressionCodec> fallback) {
        return job.getConfiguration().getClass(COMPRESS_CODEC, fallback, CompressionCodec.class);
    }

    protected static String getOutputName(JobContext job) {
        return job.getConfiguration().get(BASE_OUTPUT_NAME, "part");
    }

    protected static void setOutputName(JobContext job, String name) {
        job.getConfiguration().set(BASE_OUTPUT_NAME, name);
    }

    public static String getUniqueFile(TaskAttemptContext task, String name, String extension) {
        TaskID id = task.getTaskAttemptID().getTaskID();
        char kind = TaskID.getRepresentingCharacter(id.getTaskType());
        return String.format(Locale.ROOT, "%s-%c-%05d%s", name, kind, id.getId(), extension);
    }

    public Path getDefaultWorkFile(TaskAttemptContext task, String extension) throws IOException {
        Path folder = ((FileOutputCommitter) getOutputCommitter(task)).getWorkPath();
        return new Path(folder, getUniqueFile(task, getOutputName(task), extension));
    }

    @Override
    public void checkOutputSpecs(JobContext job) throws IOException {
        Path folder = getOutputPath(job);
        if (folder == null) throw new IOException("the storer's setStoreLocation set no output path");
        if (folder.getFileSystem(job.getConfiguration()).exists(folder)) {
            throw new IOException("the output " + folder + " already exists");
        }
    }

    @Override
    public OutputCommitter getOutputCommitter(TaskAttemptContext task) throws IOException {
        return new FileOutputCommitter(getOutputPath(task), task);
    }
}
