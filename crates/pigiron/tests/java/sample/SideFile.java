package sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** The first line of the file that its argument names. */
public class SideFile extends EvalFunc<String> {
    private final String cached;
    private final String shipped;

    public SideFile(String cached, String shipped) {
        this.cached = cached;
        this.shipped = shipped;
    }

    @Override
    public List<String> getCacheFiles() {
        return Arrays.asList(cached);
    }

    @Override
    public List<String> getShipFiles() {
        return Arrays.asList(shipped);
    }

    @Override
    public String exec(Tuple input) throws IOException {
        return Files.readAllLines(Paths.get((String) input.get(0))).get(0);
    }
}
