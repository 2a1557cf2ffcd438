package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** What the kinds of bag share. They all stay in memory, and none is safe to change from two threads. */
@SuppressWarnings("serial")
public abstract class DefaultAbstractBag implements DataBag {
    private static final long serialVersionUID = 1;

    protected Collection<Tuple> mContents;

    /** Lets tuples be added during the walk, and gives null past the end, as functions expect. */
    static Iterator<Tuple> walk(List<Tuple> tuples) {
        return new Iterator<Tuple>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < tuples.size();
            }

            @Override
            public Tuple next() {
                return hasNext() ? tuples.get(next++) : null;
            }
        };
    }

    static List<Tuple> sorted(DataBag bag) {
        List<Tuple> tuples = new ArrayList<>();
        bag.forEach(tuples::add);
        tuples.sort(null);
        return tuples;
    }

    @Override
    public long size() {
        return mContents.size();
    }

    @Override
    public boolean isSorted() {
        return false;
    }

    @Override
    public boolean isDistinct() {
        return false;
    }

    @Override
    public void add(Tuple tuple) {
        mContents.add(tuple);
    }

    @Override
    public void addAll(DataBag other) {
        addAll(other == this ? new ArrayList<>(mContents) : (Iterable<Tuple>) other);
    }

    public void addAll(Collection<Tuple> tuples) {
        addAll((Iterable<Tuple>) tuples);
    }

    public void addAll(Iterable<Tuple> tuples) {
        for (Tuple tuple : tuples) add(tuple);
    }

    @Override
    public void clear() {
        mContents.clear();
    }

    @Override
    public long spill() {
        return 0;
    }

    @Override
    public long getMemorySize() {
        return MemorySize.ofAll(mContents);
    }

    /** The smaller bag comes first; the order of the tuples does not count. */
    @Override
    public int compareTo(Object other) {
        if (!(other instanceof DataBag)) return DataType.compare(this, other);
        int order = Long.compare(size(), ((DataBag) other).size());
        if (order != 0 || other == this) return order;
        Iterator<Tuple> ours = sorted(this).iterator();
        Iterator<Tuple> theirs = sorted((DataBag) other).iterator();
        while (order == 0 && ours.hasNext()) order = ours.next().compareTo(theirs.next());
        return order;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof DataBag && compareTo(other) == 0;
    }

    @Override
    public int hashCode() {
        return mContents.stream().mapToInt(Object::hashCode).sum();
    }

    @Override
    public void write(DataOutput out) throws IOException {
        DataReaderWriter.writeTuples(out, this);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        addAll(DataReaderWriter.bytesToBag(in));
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (Tuple tuple : this) text.add(Objects.toString(tuple, "()"));
        return text.toString();
    }
}
