package org.apache.pig.data;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import pigiron.api.Bytes;

/** A bytearray. Its text is UTF-8. */
public class DataByteArray implements Comparable<Object>, Serializable {
    private static final long serialVersionUID = 1;

    private byte[] bytes;

    public DataByteArray() {}

    /** Takes over the array. */
    public DataByteArray(byte[] bytes) {
        this.bytes = bytes;
    }

    public DataByteArray(byte[] source, int start, int end) {
        this(Arrays.copyOfRange(source, start, end));
    }

    public DataByteArray(String text) {
        this(text.getBytes(StandardCharsets.UTF_8));
    }

    public DataByteArray(DataByteArray first, DataByteArray second) {
        this(new DataByteArray().append(first).append(second).bytes);
    }

    public int size() {
        return bytes == null ? 0 : bytes.length;
    }

    public byte[] get() {
        return bytes;
    }

    public void set(byte[] bytes) {
        this.bytes = bytes;
    }

    public void set(String text) {
        bytes = text.getBytes(StandardCharsets.UTF_8);
    }

    public DataByteArray append(DataByteArray tail) {
        return tail == null || tail.bytes == null ? this : append(tail.bytes);
    }

    public DataByteArray append(String tail) {
        return append(tail.getBytes(StandardCharsets.UTF_8));
    }

    public DataByteArray append(byte[] tail) {
        return append(tail, 0, tail.length);
    }

    public DataByteArray append(byte[] source, int start, int count) {
        int before = size();
        bytes = bytes == null ? new byte[count] : Arrays.copyOf(bytes, before + count);
        System.arraycopy(source, start, bytes, before, count);
        return this;
    }

    public static int compare(byte[] left, byte[] right) {
        return Bytes.compare(left, left.length, right, right.length);
    }

    @Override
    public int compareTo(Object other) {
        if (!(other instanceof DataByteArray)) return DataType.compare(this, other);
        return Bytes.compare(bytes, size(), ((DataByteArray) other).bytes, ((DataByteArray) other).size());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof DataByteArray && Arrays.equals(bytes, ((DataByteArray) other).bytes);
    }

    public static int hashCode(byte[] bytes) {
        return Arrays.hashCode(bytes);
    }

    @Override
    public int hashCode() {
        return hashCode(bytes);
    }

    @Override
    public String toString() {
        return bytes == null ? "" : new String(bytes, StandardCharsets.UTF_8);
    }
}
