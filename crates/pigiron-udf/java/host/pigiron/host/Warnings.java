package pigiron.host;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;

/** Counts what functions `warn` about, by class and kind. Nothing watches their progress. */
final class Warnings implements PigLogger, PigProgressable {
    static final Warnings ALL = new Warnings();

    private final Map<String, Message> counted = new LinkedHashMap<>();

    @Override
    @SuppressWarnings("rawtypes")
    public synchronized void warn(Object source, String text, Enum kind) {
        Message warning = counted.computeIfAbsent(source.getClass().getName() + " (" + kind + ")",
                name -> new Message().with("source", name).with("first", text).with("count", 0L));
        warning.with("count", warning.count("count") + 1);
    }

    synchronized List<Map<String, Object>> drain() {
        List<Map<String, Object>> warnings = new ArrayList<>();
        counted.values().forEach(warning -> warnings.add(warning.values));
        counted.clear();
        return warnings;
    }

    @Override
    public void progress() {}

    @Override
    public void progress(String status) {}
}
