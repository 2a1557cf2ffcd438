package org.apache.pig.builtin;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a function whose result may differ between calls with the same arguments. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Nondeterministic {}
