package org.apache.hadoop.io.compress;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Tells a file's compression from its name. */
public class CompressionCodecFactory {
    private static final List<String> MISSING =
            Arrays.asList(".bz2", ".bz", ".lz4", ".lzo", ".lzo_deflate", ".snappy", ".xz", ".zst");

    public CompressionCodecFactory(Configuration conf) {}

    /** Null for a plain file. */
    public CompressionCodec getCodec(Path file) {
        String name = file.getName();
        String extension = name.substring(Math.max(0, name.lastIndexOf('.')));
        if (extension.equals(".gz")) return new GzipCodec();
        if (extension.equals(".deflate")) return new DefaultCodec();
        return MISSING.contains(extension) ? new MissingCodec(extension) : null;
    }
}
