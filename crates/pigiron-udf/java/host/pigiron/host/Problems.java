package pigiron.host;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** Tells what was thrown: the user's part of the stack trace, and any remedy. */
public final class Problems {
    private static final int MOST_FRAMES = 12;
    private static final int MOST_CAUSES = 6;
    private static final String REFLECTION =
            "(java\\.lang|sun|jdk\\.internal)\\.(reflect|loader)\\..*|java\\.lang\\.Class";

    private Problems() {}

    public static String describe(Throwable thrown) {
        List<String> lines = new ArrayList<>();
        String remedy = "";
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof Refusal) {
                return cause.getMessage();
            }
            if (!(cause instanceof InvocationTargetException)) {
                lines.add((lines.isEmpty() ? "" : "caused by ") + cause);
                addFrames(cause, lines);
            }
            remedy = remedy.isEmpty() ? remedy(cause) : remedy;
            if (cause instanceof NoClassDefFoundError && cause.getCause() instanceof ClassNotFoundException) {
                break;
            }
        }
        return String.join("\n", lines) + (remedy.isEmpty() ? "" : "\n" + remedy);
    }

    /** Those above the host's own, without the JDK's way of reaching a method by its name. */
    private static void addFrames(Throwable thrown, List<String> lines) {
        int limit = lines.size() + MOST_FRAMES;
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getClassName().startsWith("pigiron.host.") || lines.size() == limit) {
                return;
            }
            if (!frame.getClassName().matches(REFLECTION)) {
                lines.add("    at " + frame);
            }
        }
    }

    private static String remedy(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            return "Give Java more memory, for example with -Dpigiron.java.options=-Xmx8g.";
        } else if (thrown instanceof UnsupportedClassVersionError) {
            return "The jar needs a newer Java; point JAVA_HOME at one.";
        } else if (thrown instanceof IncompatibleClassChangeError) {
            return "The jar was built against another version of that class. Put the real jars in PIG_HOME "
                    + "or PIG_CLASSPATH, which come first.";
        }
        return "";
    }

    /** The class for want of which this was thrown, or null. */
    static String missingClass(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
            boolean isMissing =
                    cause instanceof NoClassDefFoundError || cause instanceof ClassNotFoundException;
            if (isMissing && String.valueOf(cause.getMessage()).matches("[\\w$]+([./][\\w$]+)+")) {
                return cause.getMessage().replace('/', '.');
            }
        }
        return null;
    }
}
