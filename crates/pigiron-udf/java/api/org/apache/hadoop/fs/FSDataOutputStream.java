package org.apache.hadoop.fs;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;

/** A file being written. */
public class FSDataOutputStream extends DataOutputStream {
    private final FileOutputStream file;

    FSDataOutputStream(FileOutputStream file) {
        super(new BufferedOutputStream(file, 1 << 16));
        this.file = file;
    }

    public long getPos() throws IOException {
        // DataOutputStream's count stops at 2 GB.
        if (written < Integer.MAX_VALUE) return written;
        flush();
        return file.getChannel().position();
    }

    public void hflush() throws IOException {
        flush();
    }
}
