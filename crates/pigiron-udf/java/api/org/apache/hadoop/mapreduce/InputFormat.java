package org.apache.hadoop.mapreduce;

import java.io.IOException;
import java.util.List;

/** Divides an input into splits and reads them. */
public abstract class InputFormat<K, V> {
    public abstract List<InputSplit> getSplits(JobContext job) throws IOException, InterruptedException;

    public abstract RecordReader<K, V> createRecordReader(InputSplit split, TaskAttemptContext task)
            throws IOException, InterruptedException;
}
