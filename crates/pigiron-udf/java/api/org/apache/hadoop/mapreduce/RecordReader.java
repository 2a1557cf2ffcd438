package org.apache.hadoop.mapreduce;

import java.io.Closeable;
import java.io.IOException;

/** Reads the keys and values of one split. */
public abstract class RecordReader<K, V> implements Closeable {
    public abstract void initialize(InputSplit split, TaskAttemptContext task)
            throws IOException, InterruptedException;

    public abstract boolean nextKeyValue() throws IOException, InterruptedException;

    public abstract K getCurrentKey() throws IOException, InterruptedException;

    public abstract V getCurrentValue() throws IOException, InterruptedException;

    public abstract float getProgress() throws IOException, InterruptedException;

    @Override
    public abstract void close() throws IOException;
}
