package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The greatest of a bag of doubles. */
public class DoubleMax extends Aggregate.OfDouble {
    public DoubleMax() {
        super(Aggregate.Kind.MAX, DataType.DOUBLE);
    }
}
