package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An aggregate that can take a group in pieces. */
public interface Accumulator<T> {
    void accumulate(Tuple piece) throws IOException;

    T getValue();

    void cleanup();
}
