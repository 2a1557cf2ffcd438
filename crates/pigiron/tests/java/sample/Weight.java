package sample;

import java.io.IOException;
import org.apache.pig.AlgebraicEvalFunc;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** The Total of a bag in which every tuple counts as the second argument. */
public class Weight extends AlgebraicEvalFunc<Long> {
    @Override
    public String getInitial() {
        return OfOne.class.getName();
    }

    @Override
    public String getIntermed() {
        return Sum.class.getName();
    }

    @Override
    public String getFinal() {
        return Total.class.getName();
    }

    public static class Sum extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return TupleFactory.getInstance().newTuple(Long.valueOf(Total.sum(input)));
        }
    }

    public static class OfOne extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return TupleFactory.getInstance().newTuple(input.get(1));
        }
    }
}
