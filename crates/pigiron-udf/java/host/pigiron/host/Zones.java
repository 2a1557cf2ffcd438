package pigiron.host;

import java.util.HashMap;
import java.util.Map;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** A zone's code is its offset in milliseconds, or from NAMED on its place in pigiron's list of names. */
final class Zones {
    private static final int NAMED = 1 << 30;
    private static final Map<String, Integer> CODES = new HashMap<>();
    private static String[] names;

    private Zones() {}

    static synchronized void learn(String list) {
        if (names != null) {
            return;
        }
        names = list.split(" ");
        for (int at = 0; at < names.length; at++) {
            CODES.put(names[at], NAMED + at);
        }
        CODES.put("UTC", 0);
    }

    static DateTimeZone of(int code) {
        return code < NAMED ? DateTimeZone.forOffsetMillis(code) : DateTimeZone.forID(names[code - NAMED]);
    }

    static int code(DateTime time) {
        Integer named = CODES.get(time.getZone().getID());
        return named == null ? time.getZone().getOffset(time.getMillis()) : named;
    }
}
