package pigiron.host;

import java.io.IOException;

/** One task's use of a class, between the requests `open` and `close`. */
abstract class Instance {
    final Environment environment;
    /** The row of the current request that is being worked on, for the error if it fails. */
    int row = -1;

    Instance(Message request) throws IOException {
        environment = new Environment(request);
    }

    abstract Message serve(Message request) throws Exception;

    /** `completed` is false if the task was given up. */
    abstract void close(boolean completed) throws Exception;
}
