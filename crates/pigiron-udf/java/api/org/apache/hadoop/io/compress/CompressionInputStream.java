package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.InflaterInputStream;

/** The plain bytes of a compressed stream. */
public class CompressionInputStream extends InputStream {
    private final InflaterInputStream plain;

    CompressionInputStream(InflaterInputStream plain) {
        this.plain = plain;
    }

    @Override
    public int read() throws IOException {
        return plain.read();
    }

    @Override
    public int read(byte[] buffer, int start, int count) throws IOException {
        return plain.read(buffer, start, count);
    }

    @Override
    public void close() throws IOException {
        plain.close();
    }
}
