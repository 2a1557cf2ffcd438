package org.apache.pig.data;

import java.util.Comparator;
import java.util.List;

/** Makes bags. */
public abstract class BagFactory {
    protected BagFactory() {}

    public static BagFactory getInstance() {
        return DefaultBagFactory.INSTANCE;
    }

    public abstract DataBag newDefaultBag();

    /** A bag that takes over the list. */
    public abstract DataBag newDefaultBag(List<Tuple> tuples);

    public abstract DataBag newSortedBag(Comparator<Tuple> order);

    public abstract DataBag newDistinctBag();
}
