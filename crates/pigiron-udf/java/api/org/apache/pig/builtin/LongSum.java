package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The sum of a bag of longs. */
public class LongSum extends Aggregate.OfLong {
    public LongSum() {
        super(Aggregate.Kind.SUM, DataType.LONG);
    }
}
