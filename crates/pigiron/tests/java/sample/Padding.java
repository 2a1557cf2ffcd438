package sample;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;

/** As many bytes as its argument says. */
public class Padding extends EvalFunc<DataByteArray> {
    @Override
    public DataByteArray exec(Tuple input) throws IOException {
        return new DataByteArray(new byte[(Integer) input.get(0)]);
    }
}
