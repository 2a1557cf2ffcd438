package org.apache.pig.impl.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.pig.backend.hadoop.datastorage.ConfigurationUtil;
import org.apache.pig.impl.util.UDFContext;
import pigiron.api.Locations;

/** Opens side files. */
public class FileLocalizer {
    public static final String LOCAL_PREFIX = "file:";

    public static InputStream openDFSFile(String location) throws IOException {
        return open(location, UDFContext.getUDFContext().getJobConf());
    }

    public static InputStream openDFSFile(String location, Properties settings) throws IOException {
        return open(location, ConfigurationUtil.toConfiguration(settings));
    }

    /** The files of a folder or glob are read one after another. */
    private static InputStream open(String location, Configuration given) throws IOException {
        Configuration conf = given == null ? new Configuration() : given;
        Path pattern = new Path(location);
        FileSystem files = pattern.getFileSystem(conf);
        FileStatus[] matches = files.globStatus(pattern);
        if (matches == null || matches.length == 0) {
            throw new FileNotFoundException(location + " does not exist");
        }
        List<InputStream> parts = new ArrayList<>();
        for (FileStatus file : Locations.filesUnder(Arrays.asList(matches), Locations.VISIBLE, conf)) {
            CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(file.getPath());
            InputStream stored = files.open(file.getPath());
            parts.add(codec == null ? stored : codec.createInputStream(stored));
        }
        return new SequenceInputStream(Collections.enumeration(parts));
    }
}
