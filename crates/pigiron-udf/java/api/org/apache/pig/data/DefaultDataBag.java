package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** A bag that keeps its tuples in the order they were added. */
public class DefaultDataBag extends DefaultAbstractBag {
    private static final long serialVersionUID = 1;

    public DefaultDataBag() {
        this(new ArrayList<>());
    }

    /** Takes over the list. */
    public DefaultDataBag(List<Tuple> tuples) {
        mContents = tuples;
    }

    @Override
    public Iterator<Tuple> iterator() {
        return walk((List<Tuple>) mContents);
    }
}
