package pigiron.host;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.joda.time.DateTimeZone;
import pigiron.api.Counters;

/**
 * A worker: it answers one request at a time, on one thread. Code written for Hadoop may assume that it has
 * its process to itself, so pigiron starts one for each thread of its own. Where a process can be shared,
 * each request names a lane, and each lane is a worker with its own thread.
 */
public final class Main {
    public static final Channel CHANNEL = new Channel();

    private final Map<Integer, Instance> instances = new HashMap<>();
    private final Executor thread = Executors.newSingleThreadExecutor();

    private Main() {}

    public static void main(String[] arguments) throws IOException {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        System.setOut(new PrintStream(new BufferedOutputStream(out), true, "UTF-8"));
        Map<Object, Main> lanes = new HashMap<>();
        for (Message request = CHANNEL.receive(); request != null; request = CHANNEL.receive()) {
            lanes.computeIfAbsent(request.get("lane"), lane -> new Main()).take(request);
        }
        // A function may have left threads running.
        System.exit(0);
    }

    private void take(Message request) throws IOException {
        Object lane = request.get("lane");
        if (lane == null) {
            CHANNEL.send(answer(request));
            return;
        }
        thread.execute(() -> {
            try {
                CHANNEL.send(answer(request).with("lane", lane));
            } catch (Throwable unanswerable) {
                unanswerable.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
    }

    private Message answer(Message request) {
        Instance instance = instances.get(request.get("instance"));
        try {
            if (instance == null) {
                return withoutInstance(request);
            }
            instance.environment.enter();
            instance.row = -1;
            if (!request.text("do").equals("close")) {
                return instance.serve(request);
            }
            instances.remove(request.number("instance")).close(request.is("completed"));
            return new Message().with("warnings", Warnings.ALL.drain()).with("counters", Counters.drain());
        } catch (Throwable thrown) {
            return new Message()
                    .with("error", Problems.describe(thrown))
                    .with("missing", Problems.missingClass(thrown))
                    .with("row", instance == null ? -1 : instance.row);
        }
    }

    private Message withoutInstance(Message request) throws Exception {
        if (request.get("zones") != null) {
            Zones.learn(request.text("zones"));
        }
        if (request.get("zone") != null) {
            DateTimeZone.setDefault(Zones.of(request.number("zone")));
        }
        switch (request.text("do")) {
            case "bind":
                return Functions.bind(request);
            case "bind_loader":
                return Loaders.bind(request);
            case "bind_storer":
                return Storing.bind(request);
            case "splits":
                return Loaders.splits(request);
            case "drive":
                Class<?> driver = Classes.named("pigiron.jython.Driver");
                driver.getMethod("run", Message.class).invoke(null, request);
                return new Message();
            default:
                instances.put(request.number("instance"), open(request));
                return new Message();
        }
    }

    private static Instance open(Message request) throws Exception {
        switch (request.text("role")) {
            case "call":
                return new Calling(request);
            case "fold":
                return new Folding(request);
            case "accumulate":
                return new Accumulating(request);
            case "read":
                return new Reading(request);
            case "store":
                return new Storing(request);
            default:
                return new Writing(request);
        }
    }
}
