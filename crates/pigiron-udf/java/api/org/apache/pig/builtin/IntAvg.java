package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The mean of a bag of ints. */
public class IntAvg extends Aggregate.OfDouble {
    public IntAvg() {
        super(Aggregate.Kind.AVG, DataType.LONG);
    }
}
