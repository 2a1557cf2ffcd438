package sample;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A bag's first tuple, under the schema of the whole bag. */
public class First extends EvalFunc<Tuple> {
    @Override
    public Tuple exec(Tuple input) throws IOException {
        return ((DataBag) input.get(0)).iterator().next();
    }

    @Override
    public Schema outputSchema(Schema input) {
        return input;
    }
}
