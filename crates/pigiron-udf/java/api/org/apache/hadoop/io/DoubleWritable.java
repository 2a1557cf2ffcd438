package org.apache.hadoop.io;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A reusable double. */
public class DoubleWritable implements WritableComparable<DoubleWritable> {
    private double value;

    public DoubleWritable() {}

    public DoubleWritable(double value) {
        this.value = value;
    }

    public double get() {
        return value;
    }

    public void set(double value) {
        this.value = value;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeDouble(value);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        value = in.readDouble();
    }

    @Override
    public int compareTo(DoubleWritable other) {
        return Double.compare(value, other.value);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof DoubleWritable && compareTo((DoubleWritable) other) == 0;
    }

    @Override
    public int hashCode() {
        return (int) Double.doubleToLongBits(value);
    }

    @Override
    public String toString() {
        return String.valueOf(value);
    }
}
