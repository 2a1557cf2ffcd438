package org.apache.hadoop.io;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Stands for a missing key or value. */
public class NullWritable implements WritableComparable<NullWritable> {
    private static final NullWritable INSTANCE = new NullWritable();

    private NullWritable() {}

    public static NullWritable get() {
        return INSTANCE;
    }

    @Override
    public void write(DataOutput out) throws IOException {}

    @Override
    public void readFields(DataInput in) throws IOException {}

    @Override
    public int compareTo(NullWritable other) {
        return 0;
    }

    @Override
    public String toString() {
        return "(null)";
    }
}
