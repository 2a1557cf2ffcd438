package pigiron.host;

import org.apache.pig.EvalFunc;

/** Calls a function on each row. */
final class Calling extends Instance {
    /** pigiron sends the remaining rows again, so that large results need no large heap. */
    private static final int ENOUGH_BYTES = 16 << 20;

    private final EvalFunc<?> function;

    Calling(Message request) throws Exception {
        super(request);
        environment.startTask(false, request.number("task"));
        function = Functions.make(request.part("recipe"));
    }

    @Override
    Message serve(Message request) throws Exception {
        ColumnWriter results = new ColumnWriter();
        boolean[] spread = request.spread();
        int rows = request.number("rows");
        for (row = 0; row < rows && results.bytes() < ENOUGH_BYTES; row++) {
            results.add(function.exec(request.nextRow(spread)));
        }
        return new Message().with("rows", row).with(results);
    }

    @Override
    void close(boolean completed) {
        function.finish();
    }
}
