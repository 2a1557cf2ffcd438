package org.apache.pig.data;

import java.util.ArrayList;
import java.util.List;

/** Makes DefaultTuples. */
@SuppressWarnings({"rawtypes", "unchecked"})
public class DefaultTupleFactory extends TupleFactory {
    static final TupleFactory INSTANCE = new DefaultTupleFactory();

    @Override
    public Tuple newTuple() {
        return new DefaultTuple();
    }

    @Override
    public Tuple newTuple(int size) {
        List<Object> fields = new ArrayList<>(size);
        while (fields.size() < size) fields.add(null);
        return new DefaultTuple(fields);
    }

    @Override
    public Tuple newTuple(List fields) {
        return new DefaultTuple(new ArrayList<Object>(fields));
    }

    @Override
    public Tuple newTupleNoCopy(List fields) {
        return new DefaultTuple(fields);
    }

    @Override
    public Tuple newTuple(Object onlyField) {
        List<Object> fields = new ArrayList<>(1);
        fields.add(onlyField);
        return new DefaultTuple(fields);
    }

    @Override
    public Class<? extends Tuple> tupleClass() {
        return DefaultTuple.class;
    }
}
