package org.apache.pig.backend.hadoop.datastorage;

import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/** Settings as Properties and back. */
public class ConfigurationUtil {
    public static Configuration toConfiguration(Properties properties) {
        Configuration conf = new Configuration();
        for (String name : properties.stringPropertyNames()) conf.set(name, properties.getProperty(name));
        return conf;
    }

    public static Properties toProperties(Configuration conf) {
        Properties properties = new Properties();
        conf.forEach(setting -> properties.setProperty(setting.getKey(), setting.getValue()));
        return properties;
    }
}
