package org.apache.pig.builtin;

import org.apache.pig.data.DataType;
import pigiron.api.Aggregate;

/** The number of tuples whose first field is not null. */
public class COUNT extends Aggregate.OfLong {
    public COUNT() {
        super(Aggregate.Kind.COUNT, DataType.LONG);
    }
}
