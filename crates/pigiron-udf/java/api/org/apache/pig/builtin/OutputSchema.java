package org.apache.pig.builtin;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Declares a function's result, in the syntax of AS. */
@Retention(RetentionPolicy.RUNTIME)
public @interface OutputSchema {
    String value();
}
