package org.apache.hadoop.mapreduce.lib.input;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.util.ReflectionUtils;
import pigiron.api.Locations;

/** The base of formats whose input is a list of files, folders and globs. */
public abstract class FileInputFormat<K, V> extends InputFormat<K, V> {
    public static final String INPUT_DIR = "mapreduce.input.fileinputformat.inputdir";
    public static final String SPLIT_MAXSIZE = "mapreduce.input.fileinputformat.split.maxsize";
    public static final String SPLIT_MINSIZE = "mapreduce.input.fileinputformat.split.minsize";
    public static final String PATHFILTER_CLASS = "mapreduce.input.pathFilter.class";
    public static final String INPUT_DIR_RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive";

    /** One path of the setting, in which commas and backslashes are escaped. */
    private static final Pattern LISTED_PATH = Pattern.compile("(?s)(?:[^,\\\\]++|\\\\.)++");

    public static void setInputPaths(Job job, String list) throws IOException {
        job.getConfiguration().unset(INPUT_DIR);
        addInputPaths(job, list);
    }

    public static void setInputPaths(Job job, Path... paths) throws IOException {
        job.getConfiguration().unset(INPUT_DIR);
        for (Path path : paths) addInputPath(job, path);
    }

    public static void addInputPaths(Job job, String list) throws IOException {
        for (String path : Locations.split(list)) addInputPath(job, new Path(path));
    }

    public static void addInputPath(Job job, Path path) throws IOException {
        Configuration conf = job.getConfiguration();
        Path whole = path.getFileSystem(conf).makeQualified(path);
        String escaped = whole.toString().replaceAll("[,\\\\]", "\\\\$0");
        String earlier = conf.get(INPUT_DIR);
        conf.set(INPUT_DIR, earlier == null ? escaped : earlier + "," + escaped);
    }

    public static Path[] getInputPaths(JobContext job) {
        List<Path> paths = new ArrayList<>();
        Matcher listed = LISTED_PATH.matcher(job.getConfiguration().get(INPUT_DIR, ""));
        while (listed.find()) paths.add(new Path(listed.group().replaceAll("\\\\(.)", "$1")));
        return paths.toArray(new Path[0]);
    }

    public static void setInputPathFilter(Job job, Class<? extends PathFilter> filter) {
        job.getConfiguration().setClass(PATHFILTER_CLASS, filter, PathFilter.class);
    }

    public static PathFilter getInputPathFilter(JobContext job) {
        Configuration conf = job.getConfiguration();
        Class<? extends PathFilter> filter = conf.getClass(PATHFILTER_CLASS, null, PathFilter.class);
        return filter == null ? null : ReflectionUtils.newInstance(filter, conf);
    }

    public static void setInputDirRecursive(Job job, boolean recursive) {
        job.getConfiguration().setBoolean(INPUT_DIR_RECURSIVE, recursive);
    }

    public static void setMinInputSplitSize(Job job, long size) {
        job.getConfiguration().setLong(SPLIT_MINSIZE, size);
    }

    public static long getMinSplitSize(JobContext job) {
        return job.getConfiguration().getLong(SPLIT_MINSIZE, 1);
    }

    public static void setMaxInputSplitSize(Job job, long size) {
        job.getConfiguration().setLong(SPLIT_MAXSIZE, size);
    }

    public static long getMaxSplitSize(JobContext job) {
        return job.getConfiguration().getLong(SPLIT_MAXSIZE, Long.MAX_VALUE);
    }

    protected long getFormatMinSplitSize() {
        return 1;
    }

    protected long computeSplitSize(long blockSize, long least, long most) {
        return Math.max(least, Math.min(blockSize, most));
    }

    protected boolean isSplitable(JobContext job, Path file) {
        return true;
    }

    /** Always descends into subfolders, since the alternative is to fail on them. */
    protected List<FileStatus> listStatus(JobContext job) throws IOException {
        Configuration conf = job.getConfiguration();
        PathFilter own = getInputPathFilter(job);
        PathFilter filter = path -> Locations.VISIBLE.accept(path) && (own == null || own.accept(path));
        List<FileStatus> roots = new ArrayList<>();
        for (Path pattern : getInputPaths(job)) {
            FileStatus[] matches = pattern.getFileSystem(conf).globStatus(pattern, filter);
            if (matches == null) throw new IOException("the input " + pattern + " does not exist");
            if (matches.length == 0) throw new IOException("the input " + pattern + " matches no file");
            roots.addAll(Arrays.asList(matches));
        }
        if (roots.isEmpty()) throw new IOException("the loader's setLocation set no input path");
        return Locations.filesUnder(roots, filter, conf);
    }

    @Override
    public List<InputSplit> getSplits(JobContext job) throws IOException {
        long least = Math.max(getFormatMinSplitSize(), getMinSplitSize(job));
        List<InputSplit> splits = new ArrayList<>();
        for (FileStatus file : listStatus(job)) {
            long size = isSplitable(job, file.getPath())
                    ? computeSplitSize(file.getBlockSize(), least, getMaxSplitSize(job)) : Long.MAX_VALUE;
            long start = 0;
            // A tail of up to a tenth of a split stays with the split before it.
            for (; file.getLen() - start > 1.1 * size; start += size) {
                splits.add(new FileSplit(file.getPath(), start, size, null));
            }
            splits.add(new FileSplit(file.getPath(), start, file.getLen() - start, null));
        }
        return splits;
    }
}
