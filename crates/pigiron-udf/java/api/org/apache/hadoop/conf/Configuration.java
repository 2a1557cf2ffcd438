package org.apache.hadoop.conf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Named settings held in memory. No XML resources are read. */
public class Configuration implements Iterable<Map.Entry<String, String>> {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}$ ]+)}");
    private static final int MOST_EXPANSIONS = 20;

    private final Map<String, String> settings = new ConcurrentHashMap<>();
    private ClassLoader loader = Thread.currentThread().getContextClassLoader();

    public Configuration() {}

    public Configuration(boolean loadDefaults) {}

    public Configuration(Configuration other) {
        settings.putAll(other.settings);
        loader = other.loader;
    }

    public String getRaw(String name) {
        return settings.get(SettingNames.current(name));
    }

    /** The value, with each ${name} replaced by that system property or setting, if there is one. */
    public String get(String name) {
        String value = getRaw(name);
        for (int round = 0; value != null && value.contains("${"); round++) {
            if (round == MOST_EXPANSIONS) {
                throw new IllegalStateException("the setting " + name + " never finishes expanding");
            }
            Matcher reference = REFERENCE.matcher(value);
            if (!reference.find()) break;
            String found = System.getProperty(reference.group(1), getRaw(reference.group(1)));
            if (found == null) break;
            value = value.substring(0, reference.start()) + found + value.substring(reference.end());
        }
        return value;
    }

    public String get(String name, String fallback) {
        String value = get(name);
        return value == null ? fallback : value;
    }

    public String getTrimmed(String name) {
        return getTrimmed(name, null);
    }

    public String getTrimmed(String name, String fallback) {
        return parsed(name, fallback, text -> text);
    }

    private <T> T parsed(String name, T fallback, Function<String, T> parser) {
        String value = get(name);
        return value == null ? fallback : parser.apply(value.trim());
    }

    public int getInt(String name, int fallback) {
        return parsed(name, fallback, text -> isHex(text) ? Integer.decode(text) : Integer.valueOf(text));
    }

    public long getLong(String name, long fallback) {
        return parsed(name, fallback, text -> isHex(text) ? Long.decode(text) : Long.valueOf(text));
    }

    private static boolean isHex(String number) {
        return number.contains("0x") || number.contains("0X");
    }

    public float getFloat(String name, float fallback) {
        return parsed(name, fallback, Float::valueOf);
    }

    public double getDouble(String name, double fallback) {
        return parsed(name, fallback, Double::valueOf);
    }

    public boolean getBoolean(String name, boolean fallback) {
        String text = getTrimmed(name);
        return fallback ? !"false".equalsIgnoreCase(text) : "true".equalsIgnoreCase(text);
    }

    public Collection<String> getStringCollection(String name) {
        List<String> items = new ArrayList<>(Arrays.asList(get(name, "").split(",")));
        items.removeIf(String::isEmpty);
        return items;
    }

    public String[] getStrings(String name) {
        Collection<String> items = getStringCollection(name);
        return items.isEmpty() ? null : items.toArray(new String[0]);
    }

    public String[] getStrings(String name, String... fallback) {
        return get(name) == null ? fallback : getStrings(name);
    }

    public Class<?> getClassByName(String name) throws ClassNotFoundException {
        return Class.forName(name, true, loader);
    }

    public Class<?> getClass(String name, Class<?> fallback) {
        try {
            return get(name) == null ? fallback : getClassByName(getTrimmed(name));
        } catch (ClassNotFoundException e) {
            throw new RuntimeException("the setting " + name + " names a missing class: " + get(name), e);
        }
    }

    public <U> Class<? extends U> getClass(String name, Class<? extends U> fallback, Class<U> base) {
        Class<?> found = getClass(name, fallback);
        return found == null ? null : found.asSubclass(base);
    }

    public void set(String name, String value) {
        if (name == null || value == null) {
            throw new IllegalArgumentException("cannot set " + name + " to " + value);
        }
        settings.put(SettingNames.current(name), value);
    }

    public void setIfUnset(String name, String value) {
        if (get(name) == null) set(name, value);
    }

    public void setInt(String name, int value) {
        set(name, String.valueOf(value));
    }

    public void setLong(String name, long value) {
        set(name, String.valueOf(value));
    }

    public void setFloat(String name, float value) {
        set(name, String.valueOf(value));
    }

    public void setDouble(String name, double value) {
        set(name, String.valueOf(value));
    }

    public void setBoolean(String name, boolean value) {
        set(name, String.valueOf(value));
    }

    public void setStrings(String name, String... values) {
        set(name, String.join(",", values));
    }

    public void setClass(String name, Class<?> value, Class<?> base) {
        set(name, value.asSubclass(base).getName());
    }

    public void unset(String name) {
        settings.remove(SettingNames.current(name));
    }

    public int size() {
        return settings.size();
    }

    public ClassLoader getClassLoader() {
        return loader;
    }

    public void setClassLoader(ClassLoader loader) {
        this.loader = loader;
    }

    @Override
    public Iterator<Map.Entry<String, String>> iterator() {
        return new TreeMap<>(settings).entrySet().iterator();
    }
}
