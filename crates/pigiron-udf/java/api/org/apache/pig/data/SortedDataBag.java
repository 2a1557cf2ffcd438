package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** A bag that is read in order. */
public class SortedDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 1;

    private final transient Comparator<Tuple> order;
    private boolean unsorted;

    /** Null stands for the natural order. */
    public SortedDataBag(Comparator<Tuple> order) {
        this.order = order;
        mContents = new ArrayList<>();
    }

    @Override
    public boolean isSorted() {
        return true;
    }

    @Override
    public void add(Tuple tuple) {
        unsorted = true;
        super.add(tuple);
    }

    @Override
    public Iterator<Tuple> iterator() {
        List<Tuple> tuples = (List<Tuple>) mContents;
        if (unsorted) tuples.sort(order);
        unsorted = false;
        return walk(tuples);
    }
}
