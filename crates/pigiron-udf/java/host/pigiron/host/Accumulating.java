package pigiron.host;

import java.util.ArrayList;
import java.util.List;
import org.apache.pig.Accumulator;
import org.apache.pig.EvalFunc;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.data.Tuple;

/** Hands an Accumulator one group after another, each in as many pieces as it arrives in. */
final class Accumulating extends Instance {
    private final EvalFunc<?> function;
    private final Accumulator<?> accumulator;
    private final List<Object> constants;

    Accumulating(Message request) throws Exception {
        super(request);
        environment.startTask(true, request.number("task"));
        function = Functions.make(request.part("recipe"));
        accumulator = (Accumulator<?>) function;
        constants = request.part("recipe").list("constants");
    }

    /** The columns are the rows at which groups end, and the tuples. The reply has those groups' results. */
    @Override
    Message serve(Message request) throws Exception {
        ColumnWriter results = new ColumnWriter();
        int start = 0;
        for (int group = 0; group < request.number("groups"); group++) {
            int end = (Integer) request.input.get(0).next();
            accumulate(request.input.get(1), start, end);
            results.add(accumulator.getValue());
            accumulator.cleanup();
            start = end;
        }
        accumulate(request.input.get(1), start, request.number("rows"));
        return new Message().with(results);
    }

    private void accumulate(ColumnReader tuples, int start, int end) throws Exception {
        List<Tuple> piece = new ArrayList<>(end - start);
        while (piece.size() < end - start) {
            piece.add((Tuple) tuples.next());
        }
        row = piece.isEmpty() ? -1 : start;
        boolean hasEnough = accumulator instanceof TerminatingAccumulator
                && ((TerminatingAccumulator<?>) accumulator).isFinished();
        if (!piece.isEmpty() && !hasEnough) {
            accumulator.accumulate(Values.followed(Values.bagArgument(piece), constants));
        }
    }

    @Override
    void close(boolean completed) {
        function.finish();
    }
}
