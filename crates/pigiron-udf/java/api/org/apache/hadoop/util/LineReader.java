package org.apache.hadoop.util;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;

/** Cuts a stream at LF, CR or CR LF, or else at a given delimiter. */
public class LineReader implements Closeable {
    private static final int BUFFER_SIZE = 1 << 16;

    private final InputStream in;
    private final byte[] delimiter;
    private final byte[] buffer;
    private int at;
    private int filled;

    public LineReader(InputStream in) {
        this(in, BUFFER_SIZE, null);
    }

    public LineReader(InputStream in, int bufferSize) {
        this(in, bufferSize, null);
    }

    public LineReader(InputStream in, Configuration conf) throws IOException {
        this(in, BUFFER_SIZE, null);
    }

    public LineReader(InputStream in, byte[] delimiter) {
        this(in, BUFFER_SIZE, delimiter);
    }

    public LineReader(InputStream in, Configuration conf, byte[] delimiter) throws IOException {
        this(in, BUFFER_SIZE, delimiter);
    }

    public LineReader(InputStream in, int bufferSize, byte[] delimiter) {
        this.in = in;
        this.delimiter = delimiter == null || delimiter.length == 0 ? null : delimiter;
        buffer = new byte[Math.max(bufferSize, this.delimiter == null ? 2 : 2 * delimiter.length)];
    }

    public int readLine(Text line) throws IOException {
        return readLine(line, Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    public int readLine(Text line, int mostKept) throws IOException {
        return readLine(line, mostKept, Integer.MAX_VALUE);
    }

    /** The bytes consumed, with the line's ending; 0 at the end. It may stop once mostConsumed is passed. */
    public int readLine(Text line, int mostKept, int mostConsumed) throws IOException {
        line.clear();
        long consumed = 0;
        int ending = 0;
        while (ending == 0 && available(1)) {
            int start = at;
            at = nextCandidate();
            keep(line, start, mostKept);
            consumed += at - start;
            if (at == filled) {
                if (consumed >= mostConsumed) break;
            } else if ((ending = endingHere()) == 0) {
                keep(line, at++, mostKept);
                consumed++;
            }
        }
        at += ending;
        if (consumed + ending > Integer.MAX_VALUE) throw new IOException("a line is longer than 2 GB");
        return (int) consumed + ending;
    }

    private int nextCandidate() {
        byte first = delimiter == null ? (byte) '\n' : delimiter[0];
        byte second = delimiter == null ? (byte) '\r' : first;
        int i = at;
        while (i < filled && buffer[i] != first && buffer[i] != second) i++;
        return i;
    }

    private void keep(Text line, int start, int mostKept) {
        line.append(buffer, start, Math.min(at - start, mostKept - line.getLength()));
    }

    /** The length of the ending that starts at the current byte, or 0. */
    private int endingHere() throws IOException {
        if (delimiter == null) return buffer[at] == '\r' && available(2) && buffer[at + 1] == '\n' ? 2 : 1;
        if (!available(delimiter.length)) return 0;
        for (int i = 1; i < delimiter.length; i++) {
            if (buffer[at + i] != delimiter[i]) return 0;
        }
        return delimiter.length;
    }

    private boolean available(int wanted) throws IOException {
        while (filled - at < wanted) {
            System.arraycopy(buffer, at, buffer, 0, filled - at);
            filled -= at;
            at = 0;
            int count = in.read(buffer, filled, buffer.length - filled);
            if (count < 0) return false;
            filled += count;
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
