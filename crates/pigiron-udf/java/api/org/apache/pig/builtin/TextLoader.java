package org.apache.pig.builtin;

import java.io.IOException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.pig.LoadFunc;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextInputFormat;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Loads each line as one bytearray. */
@SuppressWarnings("rawtypes")
public class TextLoader extends LoadFunc {
    protected RecordReader in;
    protected final Log mLog = LogFactory.getLog(getClass());

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public InputFormat getInputFormat() {
        return new PigTextInputFormat();
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        in = reader;
    }

    @Override
    public Tuple getNext() throws IOException {
        try {
            if (!in.nextKeyValue()) return null;
            Text line = (Text) in.getCurrentValue();
            return TupleFactory.getInstance().newTuple(new DataByteArray(line.copyBytes()));
        } catch (InterruptedException e) {
            throw new IOException("interrupted while reading", e);
        }
    }
}
