package org.apache.pig;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.pig.data.TupleFactory;

/** A loader whose splits are ordered by file and offset. */
public abstract class FileInputLoadFunc extends LoadFunc implements OrderedLoadFunc {
    @Override
    public WritableComparable<?> getSplitComparable(InputSplit split) throws IOException {
        FileSplit range = (FileSplit) split;
        List<Object> place = Arrays.asList(range.getPath().toString(), range.getStart());
        return TupleFactory.getInstance().newTuple(place);
    }
}
