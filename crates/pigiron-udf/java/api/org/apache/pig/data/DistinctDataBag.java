package org.apache.pig.data;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** A bag that drops duplicates and is read in the natural order. */
public class DistinctDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 1;

    public DistinctDataBag() {
        this(new HashSet<>());
    }

    public DistinctDataBag(Set<Tuple> tuples) {
        mContents = tuples;
    }

    @Override
    public boolean isDistinct() {
        return true;
    }

    @Override
    public Iterator<Tuple> iterator() {
        List<Tuple> tuples = new ArrayList<>(mContents);
        tuples.sort(null);
        return walk(tuples);
    }
}
