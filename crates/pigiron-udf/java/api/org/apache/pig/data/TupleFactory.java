package org.apache.pig.data;

import java.util.List;

/** Makes tuples. */
@SuppressWarnings("rawtypes")
public abstract class TupleFactory {
    protected TupleFactory() {}

    public static TupleFactory getInstance() {
        return DefaultTupleFactory.INSTANCE;
    }

    public abstract Tuple newTuple();

    /** A tuple of that many nulls. */
    public abstract Tuple newTuple(int size);

    public abstract Tuple newTuple(List fields);

    /** A tuple that takes over the list. */
    public abstract Tuple newTupleNoCopy(List fields);

    public abstract Tuple newTuple(Object onlyField);

    public abstract Class<? extends Tuple> tupleClass();
}
