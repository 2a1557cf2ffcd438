package org.apache.hadoop.io;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.StringJoiner;

/** Reusable bytes. */
public class BytesWritable extends BinaryComparable implements WritableComparable<BinaryComparable> {
    private byte[] bytes;
    private int length;

    public BytesWritable() {
        this(new byte[0]);
    }

    public BytesWritable(byte[] bytes) {
        this(bytes, bytes.length);
    }

    public BytesWritable(byte[] bytes, int length) {
        this.bytes = bytes;
        this.length = length;
    }

    @Override
    public byte[] getBytes() {
        return bytes;
    }

    @Override
    public int getLength() {
        return length;
    }

    public byte[] copyBytes() {
        return Arrays.copyOf(bytes, length);
    }

    public void setSize(int size) {
        if (size > bytes.length) bytes = Arrays.copyOf(bytes, size);
        length = size;
    }

    public void set(BytesWritable other) {
        set(other.bytes, 0, other.length);
    }

    public void set(byte[] source, int start, int count) {
        setSize(count);
        System.arraycopy(source, start, bytes, 0, count);
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeInt(length);
        out.write(bytes, 0, length);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        setSize(in.readInt());
        in.readFully(bytes, 0, length);
    }

    @Override
    public String toString() {
        StringJoiner hex = new StringJoiner(" ");
        for (int i = 0; i < length; i++) hex.add(String.format("%02x", bytes[i]));
        return hex.toString();
    }
}
