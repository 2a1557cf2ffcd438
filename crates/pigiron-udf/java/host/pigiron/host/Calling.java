package pigiron.host;

import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Calls a function on each row. */
final class Calling extends Instance {
    /** pigiron sends the remaining rows again, so that large results need no large heap. */
    private static final int ENOUGH_BYTES = 16 << 20;

    private final EvalFunc<?> function;
    private final List<Object> constants;

    Calling(Message request) throws Exception {
        super(request);
        environment.startTask(false, request.number("task"));
        function = Functions.make(request.part("recipe"));
        constants = request.part("recipe").list("constants");
    }

    @Override
    Message serve(Message request) throws Exception {
        ColumnWriter results = new ColumnWriter();
        boolean[] spread = request.spread();
        int rows = request.number("rows");
        for (row = 0; row < rows && results.bytes() < ENOUGH_BYTES; row++) {
            Tuple arguments = request.nextRow(spread);
            results.add(function.exec(Values.followed(arguments, constants)));
        }
        return new Message().with("rows", row).with(results);
    }

    @Override
    void close(boolean completed) {
        function.finish();
    }
}
