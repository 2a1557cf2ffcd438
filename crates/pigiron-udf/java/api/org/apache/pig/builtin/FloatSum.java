package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The sum of a bag of floats. */
public class FloatSum extends Aggregate.OfDouble {
    public FloatSum() {
        super(Aggregate.Kind.SUM, DataType.DOUBLE);
    }
}
