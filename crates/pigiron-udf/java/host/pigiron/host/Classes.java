package pigiron.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;

/** Finds, makes and examines users' classes. */
final class Classes {
    /** Types of which a final field holds no state from one row to the next. */
    private static final List<String> INERT = Arrays.asList("String", "Integer", "Long", "Double", "Float",
            "Boolean", "Character", "BigInteger", "BigDecimal", "Pattern", "Charset", "Locale", "Class",
            "DateTime", "DateTimeZone", "DateTimeFormatter", "Schema");

    private Classes() {}

    /** The first of the request's candidates that exists; null if none does. */
    static Class<?> find(Message request) {
        for (String name : request.<String>list("classes")) {
            try {
                return named(name);
            } catch (ClassNotFoundException absent) {
                continue;
            }
        }
        return null;
    }

    static Message absent() {
        return new Message().with("is_absent", true);
    }

    static Class<?> named(String name) throws ClassNotFoundException {
        return Class.forName(name, true, Classes.class.getClassLoader());
    }

    /** With the constructor that takes as many strings, or else the one that takes any number. */
    static <T> T make(Class<?> type, List<String> arguments, Class<T> kind) throws Exception {
        if (!kind.isAssignableFrom(type)) {
            throw new Refusal(type.getName() + " is no " + kind.getSimpleName());
        }
        Class<?>[] strings = new Class<?>[arguments.size()];
        Arrays.fill(strings, String.class);
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (Arrays.equals(constructor.getParameterTypes(), strings)) {
                constructor.setAccessible(true);
                return kind.cast(constructor.newInstance(arguments.toArray()));
            }
        }
        try {
            Object all = arguments.toArray(new String[0]);
            return kind.cast(type.getConstructor(String[].class).newInstance(all));
        } catch (NoSuchMethodException absent) {
            throw new Refusal(type.getName() + " has no constructor that takes " + arguments.size()
                    + (arguments.size() == 1 ? " string" : " strings"));
        }
    }

    static <T> T make(Message recipe, Class<T> kind) throws Exception {
        return make(named(recipe.text("class")), recipe.list("options"), kind);
    }

    /** Whether it has a field in which one row could leave something for the next. */
    static boolean mayKeepState(Class<?> type) {
        if (type == null || type.getName().matches("org\\.apache\\.pig\\.(builtin\\.)?\\w+|pigiron\\..*")) {
            return false;
        }
        for (Field field : type.getDeclaredFields()) {
            Class<?> held = field.getType();
            boolean isInert = held.isPrimitive() || held.isEnum() || INERT.contains(held.getSimpleName());
            boolean isTool = held.getSimpleName().matches("TupleFactory|BagFactory|Log|Logger");
            if (!field.isSynthetic() && !isTool && !(isInert && Modifier.isFinal(field.getModifiers()))) {
                return true;
            }
        }
        return mayKeepState(type.getSuperclass());
    }
}
