package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The least of a bag of doubles. */
public class DoubleMin extends Aggregate.OfDouble {
    public DoubleMin() {
        super(Aggregate.Kind.MIN, DataType.DOUBLE);
    }
}
