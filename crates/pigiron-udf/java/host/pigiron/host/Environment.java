package pigiron.host;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.pig.impl.util.UDFContext;

/**
 * The job configuration and UDFContext that one use of a class sees. All of it comes with the request,
 * so any process can serve any use.
 */
final class Environment {
    private static Configuration defaults;
    private static Map<String, String> emptyContext;

    final Configuration conf;
    private final UDFContext context;

    Environment(Message request) throws IOException {
        readDefaults();
        conf = new Configuration(defaults);
        emptyContext.forEach(conf::set);
        request.<String>map("properties").forEach(conf::set);
        request.<String>map("context").forEach(conf::set);
        context = UDFContext.getUDFContext().clone();
        context.addJobConf(conf);
        context.deserialize();
        Properties properties = new Properties();
        properties.putAll(System.getProperties());
        properties.putAll(request.map("properties"));
        context.setClientSystemProps(properties);
        enter();
    }

    private static synchronized void readDefaults() throws IOException {
        if (defaults == null) {
            defaults = new Configuration();
            // Hadoop reads its XML files at the first lookup, and copies start from what it has read.
            defaults.get("fs.defaultFS");
            emptyContext = serialized(UDFContext.getUDFContext());
        }
    }

    void enter() {
        UDFContext.setUdfContext(context);
    }

    /** From here on the class sees that it runs, rather than being planned. */
    TaskAttemptID startTask(boolean reduces, int number) {
        TaskAttemptID id = new TaskAttemptID("local", 1, reduces ? TaskType.REDUCE : TaskType.MAP, number, 0);
        conf.set("mapred.task.id", id.toString());
        conf.set("mapreduce.task.attempt.id", id.toString());
        conf.set("mapreduce.job.application.attempt.id", "0");
        conf.setInt("mapred.task.partition", number);
        conf.setInt("mapreduce.task.partition", number);
        return id;
    }

    /** What later uses need to know of this one's UDFContext. */
    Map<String, String> saved() throws IOException {
        return serialized(context);
    }

    /** The same, with what the class has set in a job's configuration. */
    Map<String, String> savedWith(Configuration job) throws IOException {
        Map<String, String> changed = new HashMap<>();
        for (Map.Entry<String, String> entry : job) {
            if (!entry.getValue().equals(defaults.get(entry.getKey()))) {
                changed.put(entry.getKey(), entry.getValue());
            }
        }
        changed.putAll(saved());
        return changed;
    }

    private static Map<String, String> serialized(UDFContext context) throws IOException {
        Configuration holder = new Configuration(false);
        context.serialize(holder);
        Map<String, String> entries = new HashMap<>();
        holder.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        return entries;
    }
}
