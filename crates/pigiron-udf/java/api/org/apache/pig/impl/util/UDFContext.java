package org.apache.pig.impl.util;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/** Carries functions' properties from planning to the tasks. Each thread has its own. */
@SuppressWarnings("rawtypes")
public class UDFContext {
    private static final String SAVED_PROPERTIES = "pig.udf.context";
    private static final String SAVED_CLIENT = "pig.client.sys.props";
    private static final ThreadLocal<UDFContext> CURRENT = ThreadLocal.withInitial(UDFContext::new);

    private HashMap<List<Object>, Properties> byFunction = new HashMap<>();
    private Properties client;
    private Configuration job;

    private UDFContext() {}

    public static UDFContext getUDFContext() {
        return CURRENT.get();
    }

    public static void setUdfContext(UDFContext context) {
        CURRENT.set(context);
    }

    public Properties getUDFProperties(Class function) {
        return getUDFProperties(function, null);
    }

    public Properties getUDFProperties(Class function, String[] arguments) {
        List<String> use = arguments == null ? null : Arrays.asList(arguments.clone());
        return byFunction.computeIfAbsent(Arrays.asList(function.getName(), use), key -> new Properties());
    }

    public boolean isUDFConfEmpty() {
        return byFunction.isEmpty();
    }

    public void reset() {
        byFunction.clear();
    }

    public Properties getClientSystemProps() {
        return client;
    }

    public void setClientSystemProps(Properties properties) {
        client = properties;
    }

    public void addJobConf(Configuration conf) {
        job = conf;
    }

    /** A copy, so changes to it go nowhere. */
    public Configuration getJobConf() {
        return job == null ? null : new Configuration(job);
    }

    /** True while planning, which is whenever the job's settings name no task. */
    public boolean isFrontend() {
        return job == null
                || job.get("mapred.task.id", job.get("mapreduce.job.application.attempt.id")) == null;
    }

    public void serialize(Configuration conf) throws IOException {
        conf.set(SAVED_PROPERTIES, ObjectSerializer.serialize(byFunction));
        conf.set(SAVED_CLIENT, ObjectSerializer.serialize(client));
    }

    /** Reads back, from the job's settings, what serialize wrote. */
    @SuppressWarnings("unchecked")
    public void deserialize() throws IOException {
        Object saved = ObjectSerializer.deserialize(job.get(SAVED_PROPERTIES));
        byFunction = saved == null ? new HashMap<>() : (HashMap<List<Object>, Properties>) saved;
        client = (Properties) ObjectSerializer.deserialize(job.get(SAVED_CLIENT));
    }

    /** A context for another thread that shares this one's properties. */
    @Override
    public UDFContext clone() {
        UDFContext twin = new UDFContext();
        twin.byFunction = byFunction;
        twin.client = client;
        twin.job = job;
        return twin;
    }
}
