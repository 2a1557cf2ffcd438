package pigiron.api;

import org.joda.time.DateTime;
import org.joda.time.format.ISODateTimeFormat;

/** Reads datetimes. Kept apart so that Joda-Time's parsers load only when needed. */
public final class IsoDates {
    private IsoDates() {}

    /** Keeps the text's own offset, and takes a space in place of the T. */
    public static DateTime parse(String text) {
        return ISODateTimeFormat.dateOptionalTimeParser().withOffsetParsed()
                .parseDateTime(text.replaceFirst("^(.{10}) ", "$1T"));
    }
}
