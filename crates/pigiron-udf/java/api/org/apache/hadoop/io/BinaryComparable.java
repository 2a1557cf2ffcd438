package org.apache.hadoop.io;

import java.util.Arrays;
import pigiron.api.Bytes;

/** A value that compares and hashes as its bytes. */
public abstract class BinaryComparable implements Comparable<BinaryComparable> {
    public abstract int getLength();

    /** The backing array, of which only the first getLength() bytes count. */
    public abstract byte[] getBytes();

    @Override
    public int compareTo(BinaryComparable other) {
        return Bytes.compare(getBytes(), getLength(), other.getBytes(), other.getLength());
    }

    @Override
    public boolean equals(Object other) {
        return other != null && other.getClass() == getClass() && compareTo((BinaryComparable) other) == 0;
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(Arrays.copyOf(getBytes(), getLength()));
    }
}
