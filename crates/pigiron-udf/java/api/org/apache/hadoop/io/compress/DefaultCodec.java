package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;

/** The zlib format of .deflate files. */
public class DefaultCodec implements Configurable, CompressionCodec {
    private Configuration conf;

    @Override
    public CompressionInputStream createInputStream(InputStream in) throws IOException {
        return new CompressionInputStream(new InflaterInputStream(in));
    }

    @Override
    public CompressionOutputStream createOutputStream(OutputStream out) throws IOException {
        return new CompressionOutputStream(new DeflaterOutputStream(out));
    }

    @Override
    public String getDefaultExtension() {
        return ".deflate";
    }

    @Override
    public void setConf(Configuration conf) {
        this.conf = conf;
    }

    @Override
    public Configuration getConf() {
        return conf;
    }
}
