package org.apache.pig.impl.util;

import java.io.IOException;

/** How jars from before Java 6 gave an IOException a cause. */
public class WrappedIOException {
    public static IOException wrap(Throwable cause) {
        return wrap(cause.getMessage(), cause);
    }

    public static IOException wrap(String message, Throwable cause) {
        return new IOException(message, cause);
    }
}
