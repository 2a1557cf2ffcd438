package pigiron.host;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;

/**
 * Messages to and from pigiron, in the format of its `message` module. They travel on a socket that
 * stands in for standard input, so nothing that a function prints can mix with them.
 */
public final class Channel {
    private static final int BUFFER_BYTES = 1 << 16;

    private final DataInputStream in =
            new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final OutputStream out =
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.in), BUFFER_BYTES);

    /** Null once pigiron has no more to ask. */
    @SuppressWarnings("unchecked")
    Message receive() throws IOException {
        int length;
        try {
            length = Integer.reverseBytes(in.readInt());
        } catch (EOFException ended) {
            return null;
        }
        byte[] frame = new byte[length];
        in.readFully(frame);
        ByteBuffer bytes = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        Message message = new Message((Map<String, Object>) new ColumnReader(bytes).next());
        while (bytes.hasRemaining()) {
            message.input.add(new ColumnReader(bytes));
        }
        return message;
    }

    synchronized void send(Message message) throws IOException {
        ColumnWriter header = new ColumnWriter();
        header.add(message.values);
        long length = header.bytes();
        for (ColumnWriter column : message.output) {
            length += column.bytes();
        }
        out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt((int) length).array());
        header.writeTo(out);
        for (ColumnWriter column : message.output) {
            column.writeTo(out);
        }
        System.out.flush();
        out.flush();
    }

    /** For a driver script, which asks where a worker answers. */
    public synchronized Message ask(Message request) throws IOException {
        send(request);
        Message reply = receive();
        if (reply == null || reply.get("error") != null) {
            throw new IOException(reply == null ? "pigiron has ended" : reply.text("error"));
        }
        return reply;
    }
}
