package org.apache.pig;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.PigContext;

/** An aggregate given only as its stages, which are run here when a group comes whole or in pieces. */
public abstract class AlgebraicEvalFunc<T> extends AccumulatorEvalFunc<T> implements Algebraic {
    private static final int PARTIALS_PER_MERGE = 1000;

    private final String[] arguments;
    private EvalFunc<Tuple> initial;
    private EvalFunc<Tuple> intermediate;
    private EvalFunc<T> last;
    private DataBag partials = new DefaultDataBag();

    /** The arguments go to the constructors of the stages. */
    public AlgebraicEvalFunc(String... arguments) {
        this.arguments = arguments;
    }

    @SuppressWarnings("unchecked")
    private <R> EvalFunc<R> stage(String text) {
        FuncSpec spec = new FuncSpec(text);
        if (spec.getCtorArgs() == null) spec.setCtorArgs(arguments);
        EvalFunc<R> stage = (EvalFunc<R>) PigContext.instantiateFuncFromSpec(spec);
        stage.setReporter(reporter);
        stage.setPigLogger(pigLogger);
        return stage;
    }

    private static <R> R run(EvalFunc<R> stage, DataBag bag) throws IOException {
        return stage.exec(TupleFactory.getInstance().newTuple(bag));
    }

    private static DataBag bagOf(Tuple only) {
        DataBag bag = new DefaultDataBag();
        bag.add(only);
        return bag;
    }

    @Override
    public void accumulate(Tuple piece) throws IOException {
        if (initial == null) {
            initial = stage(getInitial());
            intermediate = stage(getIntermed());
        }
        DataBag started = new DefaultDataBag();
        for (Tuple row : (DataBag) piece.get(0)) {
            // As under Pig's combiner, the first stage also gets the arguments that follow the bag.
            Tuple input = TupleFactory.getInstance().newTuple(piece.getAll());
            input.set(0, bagOf(row));
            started.add(initial.exec(input));
        }
        partials.add(run(intermediate, started));
        if (partials.size() >= PARTIALS_PER_MERGE) partials = bagOf(run(intermediate, partials));
    }

    @Override
    public T getValue() {
        if (last == null) last = stage(getFinal());
        try {
            return run(last, partials);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Stages are not reused, since they may keep state from the group. */
    @Override
    public void cleanup() {
        partials = new DefaultDataBag();
        initial = null;
        last = null;
    }
}
