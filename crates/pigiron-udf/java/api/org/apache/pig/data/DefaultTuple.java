package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.backend.executionengine.ExecException;

/** A tuple over a list. */
@SuppressWarnings("serial")
public class DefaultTuple extends AbstractTuple {
    private static final long serialVersionUID = 1;

    protected List<Object> mFields;

    public DefaultTuple() {
        this(new ArrayList<>());
    }

    DefaultTuple(List<Object> fields) {
        mFields = fields;
    }

    @Override
    public int size() {
        return mFields.size();
    }

    @Override
    public Object get(int index) throws ExecException {
        return mFields.get(index);
    }

    @Override
    public List<Object> getAll() {
        return mFields;
    }

    @Override
    public void set(int index, Object value) throws ExecException {
        mFields.set(index, value);
    }

    @Override
    public void append(Object value) {
        mFields.add(value);
    }

    @Override
    public long getMemorySize() {
        return MemorySize.ofAll(mFields);
    }

    /** The shorter tuple comes first. */
    @Override
    public int compareTo(Object other) {
        if (!(other instanceof Tuple)) return DataType.compare(this, other);
        List<Object> theirs = ((Tuple) other).getAll();
        int order = Integer.compare(mFields.size(), theirs.size());
        for (int i = 0; order == 0 && i < theirs.size(); i++) {
            order = DataType.compare(mFields.get(i), theirs.get(i));
        }
        return order;
    }

    @Override
    public int hashCode() {
        int hash = 17;
        for (Object field : mFields) hash = field == null ? hash : hash * 31 + field.hashCode();
        return hash;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        DataReaderWriter.writeDatum(out, this);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        mFields = DataType.toTuple(DataReaderWriter.readDatum(in)).getAll();
    }
}
