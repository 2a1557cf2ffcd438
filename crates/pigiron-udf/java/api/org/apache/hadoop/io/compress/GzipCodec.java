package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The format of .gz files. */
public class GzipCodec extends DefaultCodec {
    @Override
    public CompressionInputStream createInputStream(InputStream in) throws IOException {
        return new CompressionInputStream(new GZIPInputStream(in, 1 << 16));
    }

    @Override
    public CompressionOutputStream createOutputStream(OutputStream out) throws IOException {
        return new CompressionOutputStream(new GZIPOutputStream(out, 1 << 16));
    }

    @Override
    public String getDefaultExtension() {
        return ".gz";
    }
}
