package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The sum of a bag of ints. */
public class IntSum extends Aggregate.OfLong {
    public IntSum() {
        super(Aggregate.Kind.SUM, DataType.LONG);
    }
}
