package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The sum of a bag of doubles. */
public class DoubleSum extends Aggregate.OfDouble {
    public DoubleSum() {
        super(Aggregate.Kind.SUM, DataType.DOUBLE);
    }
}
