package org.apache.hadoop.fs;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** An open file that can be read from any offset. */
public class FSDataInputStream extends DataInputStream implements Seekable {
    private final FileInputStream file;

    FSDataInputStream(FileInputStream file, int bufferSize) {
        super(new Buffer(file, bufferSize));
        this.file = file;
    }

    @Override
    public void seek(long offset) throws IOException {
        file.getChannel().position(offset);
        ((Buffer) in).discard();
    }

    @Override
    public long getPos() throws IOException {
        return file.getChannel().position() - ((Buffer) in).unread();
    }

    private static final class Buffer extends BufferedInputStream {
        Buffer(InputStream file, int size) {
            super(file, size);
        }

        int unread() {
            return count - pos;
        }

        void discard() {
            pos = count;
            markpos = -1;
        }
    }
}
