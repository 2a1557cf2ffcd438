package org.apache.pig.impl;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import org.apache.pig.FuncSpec;
import org.apache.pig.PigException;
import org.apache.pig.backend.executionengine.ExecException;

/** Finds functions' classes and makes their instances. */
@SuppressWarnings("rawtypes")
public class PigContext {
    private static final ThreadLocal<ArrayList<String>> PREFIXES = ThreadLocal.withInitial(
            () -> new ArrayList<>(Arrays.asList("", "java.lang.", "org.apache.pig.builtin.")));

    private PigContext() {}

    public static ClassLoader getClassLoader() {
        return Thread.currentThread().getContextClassLoader();
    }

    /** The prefixes, each ending in a dot, under which this thread tries a name. */
    public static ArrayList<String> getPackageImportList() {
        return PREFIXES.get();
    }

    public static void setPackageImportList(ArrayList<String> prefixes) {
        PREFIXES.set(prefixes);
    }

    public static Class resolveClassName(String name) throws IOException {
        ClassNotFoundException last = null;
        for (String prefix : getPackageImportList()) {
            try {
                return Class.forName(prefix + name, true, getClassLoader());
            } catch (ClassNotFoundException e) {
                last = e;
            }
        }
        throw new ExecException("no registered jar has the class " + name, 1070, PigException.INPUT, last);
    }

    public static Object instantiateFuncFromSpec(String text) {
        return instantiateFuncFromSpec(new FuncSpec(text));
    }

    /** Uses the constructor that takes that many strings, else one that takes any number. */
    public static Object instantiateFuncFromSpec(FuncSpec spec) {
        String[] arguments = spec.getCtorArgs() == null ? new String[0] : spec.getCtorArgs();
        Class<?>[] strings = new Class<?>[arguments.length];
        Arrays.fill(strings, String.class);
        try {
            Class<?> type = resolveClassName(spec.getClassName());
            for (Constructor<?> constructor : type.getConstructors()) {
                if (Arrays.equals(constructor.getParameterTypes(), strings)) {
                    return constructor.newInstance((Object[]) arguments);
                }
            }
            return type.getConstructor(String[].class).newInstance((Object) arguments);
        } catch (NoSuchMethodException e) {
            throw new RuntimeException(spec.getClassName() + " has no public constructor for "
                    + arguments.length + " arguments");
        } catch (InvocationTargetException e) {
            throw new RuntimeException("cannot make " + spec + ": " + e.getCause(), e.getCause());
        } catch (IOException | ReflectiveOperationException e) {
            throw new RuntimeException("cannot make " + spec + ": " + e, e);
        }
    }
}
