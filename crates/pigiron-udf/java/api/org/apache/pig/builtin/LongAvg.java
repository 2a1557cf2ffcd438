package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The mean of a bag of longs. */
public class LongAvg extends Aggregate.OfDouble {
    public LongAvg() {
        super(Aggregate.Kind.AVG, DataType.LONG);
    }
}
