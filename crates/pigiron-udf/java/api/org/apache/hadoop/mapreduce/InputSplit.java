package org.apache.hadoop.mapreduce;

import java.io.IOException;

/** The share of an input that one task reads. */
public abstract class InputSplit {
    public abstract long getLength() throws IOException, InterruptedException;

    public abstract String[] getLocations() throws IOException, InterruptedException;
}
