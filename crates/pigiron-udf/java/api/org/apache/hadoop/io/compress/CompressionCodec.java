package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A compressed file format. */
public interface CompressionCodec {
    CompressionInputStream createInputStream(InputStream in) throws IOException;

    CompressionOutputStream createOutputStream(OutputStream out) throws IOException;

    String getDefaultExtension();
}
