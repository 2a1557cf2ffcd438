package org.apache.pig;

/** A function that serves as a condition. */
public abstract class FilterFunc extends EvalFunc<Boolean> {}
