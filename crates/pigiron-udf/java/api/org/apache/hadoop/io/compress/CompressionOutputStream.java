package org.apache.hadoop.io.compress;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.DeflaterOutputStream;

/** Compresses what is written to it. */
public class CompressionOutputStream extends OutputStream {
    private final DeflaterOutputStream compressor;
    private final OutputStream buffered;

    CompressionOutputStream(DeflaterOutputStream compressor) {
        this.compressor = compressor;
        buffered = new BufferedOutputStream(compressor, 1 << 16);
    }

    @Override
    public void write(int value) throws IOException {
        buffered.write(value);
    }

    @Override
    public void write(byte[] buffer, int start, int count) throws IOException {
        buffered.write(buffer, start, count);
    }

    @Override
    public void flush() throws IOException {
        buffered.flush();
    }

    public void finish() throws IOException {
        flush();
        compressor.finish();
    }

    @Override
    public void close() throws IOException {
        buffered.close();
    }
}
