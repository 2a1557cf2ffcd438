package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The greatest of a bag of longs. */
public class LongMax extends Aggregate.OfLong {
    public LongMax() {
        super(Aggregate.Kind.MAX, DataType.LONG);
    }
}
