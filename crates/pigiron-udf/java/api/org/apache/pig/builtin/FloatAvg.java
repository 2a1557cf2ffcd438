package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The mean of a bag of floats. */
public class FloatAvg extends Aggregate.OfDouble {
    public FloatAvg() {
        super(Aggregate.Kind.AVG, DataType.DOUBLE);
    }
}
