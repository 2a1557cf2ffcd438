package sample;

import java.io.IOException;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** One more than the sum of a bag's first fields, so that a stage that runs out of turn shows. */
public class Total extends EvalFunc<Long> implements Algebraic {
    static long sum(Tuple input) throws IOException {
        long sum = 0;
        for (Tuple tuple : (DataBag) input.get(0)) {
            sum += tuple.get(0) == null ? 0 : ((Number) tuple.get(0)).longValue();
        }
        return sum;
    }

    @Override
    public Long exec(Tuple input) throws IOException {
        return sum(input) + 1;
    }

    @Override
    public String getInitial() {
        return Partial.class.getName();
    }

    @Override
    public String getIntermed() {
        return Partial.class.getName();
    }

    @Override
    public String getFinal() {
        return Total.class.getName();
    }

    /** It fills one tuple again and again, as Hadoop allows. */
    public static class Partial extends EvalFunc<Tuple> {
        private final Tuple result = TupleFactory.getInstance().newTuple(1);

        @Override
        public Tuple exec(Tuple input) throws IOException {
            result.set(0, sum(input));
            return result;
        }
    }
}
