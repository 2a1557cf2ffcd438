package example;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** The root mean square of a bag of numbers. A partial result is (count, sum of squares). */
public class RootMeanSquare extends EvalFunc<Double> implements Algebraic {
    private static final TupleFactory TUPLES = TupleFactory.getInstance();

    @Override
    public Double exec(Tuple input) throws IOException {
        return root(ofNumbers(input));
    }

    @Override
    public String getInitial() {
        return Initial.class.getName();
    }

    @Override
    public String getIntermed() {
        return Intermediate.class.getName();
    }

    @Override
    public String getFinal() {
        return Final.class.getName();
    }

    public static class Initial extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return ofNumbers(input);
        }
    }

    public static class Intermediate extends EvalFunc<Tuple> {
        @Override
        public Tuple exec(Tuple input) throws IOException {
            return ofPartials(input);
        }
    }

    public static class Final extends EvalFunc<Double> {
        @Override
        public Double exec(Tuple input) throws IOException {
            return root(ofPartials(input));
        }
    }

    private static Tuple ofNumbers(Tuple input) throws IOException {
        long count = 0;
        double squares = 0;
        for (Tuple row : (DataBag) input.get(0)) {
            Number number = (Number) row.get(0);
            if (number != null) {
                count++;
                squares += number.doubleValue() * number.doubleValue();
            }
        }
        return TUPLES.newTuple(Arrays.<Object>asList(count, squares));
    }

    private static Tuple ofPartials(Tuple input) throws IOException {
        long count = 0;
        double squares = 0;
        for (Tuple partial : (DataBag) input.get(0)) {
            count += (Long) partial.get(0);
            squares += (Double) partial.get(1);
        }
        return TUPLES.newTuple(Arrays.<Object>asList(count, squares));
    }

    private static Double root(Tuple partial) throws IOException {
        long count = (Long) partial.get(0);
        return count == 0 ? null : Math.sqrt((Double) partial.get(1) / count);
    }
}
