package org.apache.hadoop.util;

import java.lang.reflect.Constructor;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;

/** Makes objects from classes named in settings. */
public class ReflectionUtils {
    public static void setConf(Object target, Configuration conf) {
        if (conf != null && target instanceof Configurable) ((Configurable) target).setConf(conf);
    }

    public static <T> T newInstance(Class<T> type, Configuration conf) {
        try {
            Constructor<T> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            T made = constructor.newInstance();
            setConf(made, conf);
            return made;
        } catch (ReflectiveOperationException e) {
            throw new RuntimeException("cannot make a " + type.getName(), e);
        }
    }
}
