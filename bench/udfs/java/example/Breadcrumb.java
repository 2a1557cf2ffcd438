package example;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Turns "/shop/lamps/17" into "Shop > Lamps > 17". */
public class Breadcrumb extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        if (input == null || input.size() == 0 || input.get(0) == null) {
            return null;
        }
        StringBuilder trail = new StringBuilder();
        for (String step : ((String) input.get(0)).split("/")) {
            if (step.isEmpty()) {
                continue;
            }
            if (trail.length() > 0) {
                trail.append(" > ");
            }
            trail.append(Character.toUpperCase(step.charAt(0))).append(step.substring(1));
        }
        return trail.toString();
    }
}
