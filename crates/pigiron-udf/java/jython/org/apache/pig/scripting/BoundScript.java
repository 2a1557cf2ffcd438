package org.apache.pig.scripting;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.pig.tools.pigstats.PigStats;
import pigiron.host.Message;
import pigiron.jython.Driver;

/** A script with one or more sets of parameters. The sets run one after another. */
public final class BoundScript {
    private final List<Message> runs;

    BoundScript(List<Message> runs) {
        this.runs = runs;
    }

    public PigStats runSingle() throws IOException {
        return runSingle(new Properties());
    }

    public PigStats runSingle(String propertyFile) throws IOException {
        return runSingle(read(propertyFile));
    }

    public PigStats runSingle(Properties properties) throws IOException {
        if (runs.size() != 1) {
            throw new IOException("the script is bound to " + runs.size() + " sets of parameters; use run()");
        }
        return run(properties).get(0);
    }

    public List<PigStats> run() throws IOException {
        return run(new Properties());
    }

    public List<PigStats> run(String propertyFile) throws IOException {
        return run(read(propertyFile));
    }

    public List<PigStats> run(Properties properties) throws IOException {
        for (String key : properties.stringPropertyNames()) {
            Pig.set(key, properties.getProperty(key));
        }
        List<PigStats> results = new ArrayList<>();
        for (Message run : runs) {
            results.add(new PigStats(Driver.ask(run.with("do", "run"))));
        }
        return results;
    }

    public void describe(String alias) throws IOException {
        Driver.ask(runs.get(0).with("do", "inspect").with("command", "DESCRIBE " + alias + ";"));
    }

    public void explain() throws IOException {
        Driver.ask(runs.get(0).with("do", "inspect").with("command", "EXPLAIN;"));
    }

    private static Properties read(String path) throws IOException {
        Properties properties = new Properties();
        try (InputStream file = new FileInputStream(path)) {
            properties.load(file);
        }
        return properties;
    }
}
