package sample;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** A RunningTotal in which each piece counts as many times as the second argument says. */
public class ScaledTotal extends RunningTotal {
    @Override
    public void accumulate(Tuple piece) throws IOException {
        for (int time = 0; time < (Integer) piece.get(1); time++) {
            super.accumulate(piece);
        }
    }
}
