package org.apache.pig.tools.pigstats;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.pig.data.Tuple;
import pigiron.host.Message;
import pigiron.jython.Driver;

/** One STORE of an embedded script. */
public final class OutputStats {
    private final Message output;

    OutputStats(Message output) {
        this.output = output;
    }

    public String getAlias() {
        return output.text("alias");
    }

    public String getLocation() {
        return output.text("location");
    }

    public String getName() {
        return new File(getLocation()).getName();
    }

    public boolean isSuccessful() {
        return error() == null;
    }

    public long getNumberRecords() {
        return output.count("rows");
    }

    public long getBytes() {
        return output.count("bytes");
    }

    /** Loads all the stored rows again. */
    public Iterator<Tuple> iterator() throws IOException {
        Message reply = Driver.ask(new Message().with("do", "rows").with("output", output.get("number")));
        List<Tuple> rows = new ArrayList<>();
        while (rows.size() < reply.count("rows")) {
            rows.add(reply.nextRow(reply.spread()));
        }
        return rows.iterator();
    }

    String error() {
        return output.text("error");
    }

    boolean isAt(String location) {
        return getLocation().equals(location) || getLocation().endsWith("/" + location);
    }
}
