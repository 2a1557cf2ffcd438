package org.apache.pig.data;

import java.util.Comparator;
import java.util.List;

/** Makes the bags of this package. */
public class DefaultBagFactory extends BagFactory {
    static final BagFactory INSTANCE = new DefaultBagFactory();

    private DefaultBagFactory() {}

    @Override
    public DataBag newDefaultBag() {
        return new DefaultDataBag();
    }

    @Override
    public DataBag newDefaultBag(List<Tuple> tuples) {
        return new DefaultDataBag(tuples);
    }

    @Override
    public DataBag newSortedBag(Comparator<Tuple> order) {
        return new SortedDataBag(order);
    }

    @Override
    public DataBag newDistinctBag() {
        return new DistinctDataBag();
    }
}
