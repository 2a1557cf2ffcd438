package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A format that the JDK lacks. It is recognized so that its files are refused, not read as text. */
class MissingCodec implements CompressionCodec {
    private final String extension;

    MissingCodec(String extension) {
        this.extension = extension;
    }

    private IOException refusal() {
        return new IOException("without Hadoop, Java loaders and storers handle .gz and .deflate but not "
                + extension + "; supply real Hadoop jars through PIG_CLASSPATH");
    }

    @Override
    public CompressionInputStream createInputStream(InputStream in) throws IOException {
        throw refusal();
    }

    @Override
    public CompressionOutputStream createOutputStream(OutputStream out) throws IOException {
        throw refusal();
    }

    @Override
    public String getDefaultExtension() {
        return extension;
    }
}
