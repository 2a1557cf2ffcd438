package sample;

import java.io.IOException;
import org.apache.pig.AccumulatorEvalFunc;
import org.apache.pig.data.Tuple;

/** What Total gives, as an Accumulator. */
public class RunningTotal extends AccumulatorEvalFunc<Long> {
    private long sum;

    @Override
    public void accumulate(Tuple piece) throws IOException {
        sum += Total.sum(piece);
    }

    @Override
    public Long getValue() {
        return sum + 1;
    }

    @Override
    public void cleanup() {
        sum = 0;
    }
}
