package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An accumulator that also takes a whole group at once. */
public abstract class AccumulatorEvalFunc<T> extends EvalFunc<T> implements Accumulator<T> {
    @Override
    public T exec(Tuple input) throws IOException {
        try {
            accumulate(input);
            return getValue();
        } finally {
            cleanup();
        }
    }
}
