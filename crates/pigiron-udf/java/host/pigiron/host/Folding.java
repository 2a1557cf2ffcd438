package pigiron.host;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;

/** Runs an Algebraic function's three stages for numbered groups, holding few partial results for each. */
final class Folding extends Instance {
    /** A group's partial results are combined when this many wait. */
    private static final int MOST_WAITING = 64;

    private final EvalFunc<?> whole;
    private final EvalFunc<?> initial;
    private final EvalFunc<?> intermediate;
    private final EvalFunc<?> last;
    private final List<List<Tuple>> partials = new ArrayList<>();
    private long held;

    Folding(Message request) throws Exception {
        super(request);
        environment.startTask(false, request.number("task"));
        Message recipe = request.part("recipe");
        whole = Functions.make(recipe);
        initial = stage(((Algebraic) whole).getInitial(), recipe);
        intermediate = stage(((Algebraic) whole).getIntermed(), recipe);
        last = stage(((Algebraic) whole).getFinal(), recipe);
    }

    /** A stage gets the function's constructor arguments, if it has a constructor for them. */
    private static EvalFunc<?> stage(String text, Message recipe) throws Exception {
        FuncSpec spec = new FuncSpec(text);
        Class<?> type = Classes.named(spec.getClassName());
        List<String> own = spec.getCtorArgs() == null ? new ArrayList<>() : Arrays.asList(spec.getCtorArgs());
        List<String> options = recipe.list("options").isEmpty() ? own : recipe.list("options");
        try {
            return Functions.prepared(Classes.make(type, options, EvalFunc.class), recipe);
        } catch (Refusal noSuchConstructor) {
            return Functions.prepared(Classes.make(type, own, EvalFunc.class), recipe);
        }
    }

    @Override
    Message serve(Message request) throws Exception {
        while (partials.size() < request.number("groups")) {
            partials.add(new ArrayList<>(2));
        }
        String action = request.text("do");
        if (action.equals("update") || action.equals("merge")) {
            add(request, action.equals("update"));
            return new Message().with("held", held);
        }
        ColumnWriter results = new ColumnWriter();
        for (List<Tuple> waiting : partials) {
            results.add(action.equals("finish") ? result(waiting) : combined(waiting));
        }
        partials.clear();
        held = 0;
        return new Message().with(results);
    }

    private void add(Message request, boolean areRows) throws Exception {
        int rows = request.number("rows");
        for (row = 0; row < rows; row++) {
            int group = (Integer) request.input.get(0).next();
            Tuple partial = (Tuple) request.input.get(1).next();
            if (areRows) {
                List<Tuple> alone = new ArrayList<>(1);
                alone.add(partial);
                partial = ownCopy(initial.exec(Values.bagArgument(alone)));
            } else if (partial == null) {
                continue;
            }
            List<Tuple> waiting = partials.get(group);
            waiting.add(partial);
            held++;
            if (waiting.size() == MOST_WAITING) {
                partials.set(group, new ArrayList<>());
                partials.get(group).add(ownCopy(combined(waiting)));
                held -= MOST_WAITING - 1;
            }
        }
    }

    /** Hadoop writes a stage's result out at once, so a stage may fill one tuple again and again. */
    private static Tuple ownCopy(Object partial) {
        return partial == null ? Values.tupleOf(null) : Values.tuple(((Tuple) partial).getAll());
    }

    private Tuple combined(List<Tuple> waiting) throws Exception {
        return waiting.isEmpty() ? null : ownCopy(intermediate.exec(Values.bagArgument(waiting)));
    }

    private Object result(List<Tuple> waiting) throws Exception {
        return (waiting.isEmpty() ? whole : last).exec(Values.bagArgument(waiting));
    }

    @Override
    void close(boolean completed) {
        Arrays.asList(initial, intermediate, last).forEach(EvalFunc::finish);
    }
}
