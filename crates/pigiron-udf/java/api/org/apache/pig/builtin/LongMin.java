package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The least of a bag of longs. */
public class LongMin extends Aggregate.OfLong {
    public LongMin() {
        super(Aggregate.Kind.MIN, DataType.LONG);
    }
}
