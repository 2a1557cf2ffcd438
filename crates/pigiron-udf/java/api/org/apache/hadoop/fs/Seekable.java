package org.apache.hadoop.fs;

import java.io.IOException;

/** A stream that can move to any offset. */
public interface Seekable {
    void seek(long offset) throws IOException;

    long getPos() throws IOException;
}
