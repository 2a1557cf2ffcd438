package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The mean of a bag of doubles. */
public class DoubleAvg extends Aggregate.OfDouble {
    public DoubleAvg() {
        super(Aggregate.Kind.AVG, DataType.DOUBLE);
    }
}
