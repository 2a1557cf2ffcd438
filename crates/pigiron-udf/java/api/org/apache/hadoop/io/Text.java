package org.apache.hadoop.io;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reusable UTF-8 text. */
public class Text extends BinaryComparable implements WritableComparable<BinaryComparable> {
    private byte[] bytes;
    private int length;

    public Text() {
        this("");
    }

    public Text(String text) {
        bytes = text.getBytes(StandardCharsets.UTF_8);
        length = bytes.length;
    }

    public Text(Text other) {
        this(other.copyBytes());
    }

    public Text(byte[] utf8) {
        bytes = utf8.clone();
        length = bytes.length;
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

    public void set(String text) {
        bytes = text.getBytes(StandardCharsets.UTF_8);
        length = bytes.length;
    }

    public void set(Text other) {
        set(other.bytes, 0, other.length);
    }

    public void set(byte[] utf8) {
        set(utf8, 0, utf8.length);
    }

    public void set(byte[] utf8, int start, int count) {
        length = 0;
        append(utf8, start, count);
    }

    public void append(byte[] utf8, int start, int count) {
        // A first piece gets no spare room: careless callers take getBytes() for the whole text.
        if (length + count > bytes.length) bytes = Arrays.copyOf(bytes, Math.max(length + count, 2 * length));
        System.arraycopy(utf8, start, bytes, length, count);
        length += count;
    }

    public void clear() {
        length = 0;
    }

    /** The code point that starts at the byte offset, or -1 outside the text. */
    public int charAt(int offset) {
        if (offset < 0 || offset >= length) return -1;
        return new String(bytes, offset, Math.min(4, length - offset), StandardCharsets.UTF_8).codePointAt(0);
    }

    public int find(String wanted) {
        return find(wanted, 0);
    }

    /** The byte offset of the first occurrence at or after start, or -1. */
    public int find(String wanted, int start) {
        String needle = new String(wanted.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
        return new String(bytes, 0, length, StandardCharsets.ISO_8859_1).indexOf(needle, start);
    }

    public static String decode(byte[] utf8) throws CharacterCodingException {
        return decode(utf8, 0, utf8.length);
    }

    public static String decode(byte[] utf8, int start, int count) throws CharacterCodingException {
        return new String(utf8, start, count, StandardCharsets.UTF_8);
    }

    public static int writeString(DataOutput out, String value) throws IOException {
        Text text = new Text(value);
        text.write(out);
        return text.length;
    }

    public static String readString(DataInput in) throws IOException {
        Text text = new Text();
        text.readFields(in);
        return text.toString();
    }

    @Override
    public void write(DataOutput out) throws IOException {
        WritableUtils.writeVInt(out, length);
        out.write(bytes, 0, length);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        length = WritableUtils.readVInt(in);
        bytes = new byte[length];
        in.readFully(bytes);
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, StandardCharsets.UTF_8);
    }
}
