package sample;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.builtin.TextLoader;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Loads each line, and beside it a value that cannot cross to pigiron. */
public class Opaque extends TextLoader {
    @Override
    public Tuple getNext() throws IOException {
        Tuple line = super.getNext();
        return line == null
                ? null
                : TupleFactory.getInstance().newTuple(Arrays.asList(line.get(0), new Object()));
    }
}
