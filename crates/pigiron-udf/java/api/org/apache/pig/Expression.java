package org.apache.pig;

/** A condition on partition keys. Loaders are never handed one: pigiron filters their rows itself. */
public abstract class Expression {}
