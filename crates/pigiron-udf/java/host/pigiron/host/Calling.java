package pigiron.host;

import org.apache.pig.EvalFunc;

/** Calls a function on each row. */
final class Calling extends Instance {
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
        for (row = 0; row < rows; row++) {
            results.add(function.exec(request.nextRow(spread)));
        }
        return new Message().with(results);
    }

    @Override
    void close(boolean completed) {
        function.finish();
    }
}
