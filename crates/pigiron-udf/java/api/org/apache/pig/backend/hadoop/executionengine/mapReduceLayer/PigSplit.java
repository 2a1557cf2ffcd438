package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.InputSplit;

/** The input format's splits that one task reads. */
public class PigSplit extends InputSplit implements Configurable {
    private final InputSplit[] splits;
    private final int index;
    private Configuration conf;
    private int current;

    public PigSplit(InputSplit[] splits, int input, List<?> targets, int index) {
        this.splits = splits;
        this.index = index;
    }

    public InputSplit getWrappedSplit() {
        return splits[current];
    }

    public InputSplit getWrappedSplit(int which) {
        return splits[which];
    }

    public void setCurrentIdx(int which) {
        current = which;
    }

    public int getNumPaths() {
        return splits.length;
    }

    public int getSplitIndex() {
        return index;
    }

    @Override
    public long getLength() throws IOException, InterruptedException {
        long length = 0;
        for (InputSplit split : splits) length += split.getLength();
        return length;
    }

    @Override
    public String[] getLocations() throws IOException, InterruptedException {
        return getWrappedSplit().getLocations();
    }

    @Override
    public Configuration getConf() {
        return conf;
    }

    @Override
    public void setConf(Configuration conf) {
        this.conf = conf;
    }
}
