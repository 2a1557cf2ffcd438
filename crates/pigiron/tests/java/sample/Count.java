package sample;

import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Numbers the rows that it sees. */
public class Count extends EvalFunc<Long> {
    private long rows;

    @Override
    public Long exec(Tuple input) {
        return ++rows;
    }
}
