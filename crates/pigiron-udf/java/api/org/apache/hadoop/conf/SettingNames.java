package org.apache.hadoop.conf;

import java.util.HashMap;
import java.util.Map;

/** Hadoop 1's names for settings, which scripts and jars still mix with the later ones. */
final class SettingNames {
    private static final Map<String, String> RENAMED = new HashMap<>();

    static {
        RENAMED.put("fs.default.name", "fs.defaultFS");
        RENAMED.put("map.input.file", "mapreduce.map.input.file");
        RENAMED.put("mapred.input.dir", "mapreduce.input.fileinputformat.inputdir");
        RENAMED.put("mapred.job.id", "mapreduce.job.id");
        RENAMED.put("mapred.job.name", "mapreduce.job.name");
        RENAMED.put("mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength");
        RENAMED.put("mapred.max.split.size", "mapreduce.input.fileinputformat.split.maxsize");
        RENAMED.put("mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize");
        RENAMED.put("mapred.output.compress", "mapreduce.output.fileoutputformat.compress");
        RENAMED.put("mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec");
        RENAMED.put("mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir");
        RENAMED.put("mapred.reduce.tasks", "mapreduce.job.reduces");
        RENAMED.put("mapred.task.id", "mapreduce.task.attempt.id");
        RENAMED.put("mapred.task.is.map", "mapreduce.task.ismap");
        RENAMED.put("mapred.task.partition", "mapreduce.task.partition");
        RENAMED.put("mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator");
        RENAMED.put("mapred.tip.id", "mapreduce.task.id");
    }

    private SettingNames() {}

    static String current(String name) {
        String trimmed = name.trim();
        return RENAMED.getOrDefault(trimmed, trimmed);
    }
}
