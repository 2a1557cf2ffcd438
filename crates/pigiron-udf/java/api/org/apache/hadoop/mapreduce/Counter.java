package org.apache.hadoop.mapreduce;

import org.apache.hadoop.io.Writable;

/** A named total that tasks add to. */
public interface Counter extends Writable {
    String getName();

    String getDisplayName();

    void setDisplayName(String name);

    long getValue();

    void setValue(long value);

    void increment(long amount);

    Counter getUnderlyingCounter();
}
