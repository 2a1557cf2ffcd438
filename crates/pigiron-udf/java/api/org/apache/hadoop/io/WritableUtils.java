package org.apache.hadoop.io;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Integers of variable length: one byte from -112 to 127, else a byte for sign and length, then digits. */
public final class WritableUtils {
    private WritableUtils() {}

    public static void writeVInt(DataOutput out, int value) throws IOException {
        writeVLong(out, value);
    }

    public static void writeVLong(DataOutput out, long value) throws IOException {
        if (value >= -112 && value <= 127) {
            out.writeByte((int) value);
            return;
        }
        long magnitude = value < 0 ? ~value : value;
        int digits = 8 - Long.numberOfLeadingZeros(magnitude) / 8;
        out.writeByte((value < 0 ? -120 : -112) - digits);
        while (digits-- > 0) out.writeByte((int) (magnitude >>> 8 * digits));
    }

    public static int readVInt(DataInput in) throws IOException {
        return Math.toIntExact(readVLong(in));
    }

    public static long readVLong(DataInput in) throws IOException {
        byte first = in.readByte();
        if (first >= -112) return first;
        boolean negative = first < -120;
        long magnitude = 0;
        for (int digits = (negative ? -120 : -112) - first; digits > 0; digits--) {
            magnitude = magnitude << 8 | in.readUnsignedByte();
        }
        return negative ? ~magnitude : magnitude;
    }
}
