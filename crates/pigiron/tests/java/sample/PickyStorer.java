package sample;

import java.io.IOException;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.Tuple;

/** Stores rows with bars between their fields, and refuses one that starts with `bad`. */
public class PickyStorer extends PigStorage {
    public PickyStorer() {
        super("|");
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        if ("bad".equals(row.get(0))) {
            throw new IOException("not this one");
        }
        super.putNext(row);
    }
}
