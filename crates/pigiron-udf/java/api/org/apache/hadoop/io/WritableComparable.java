package org.apache.hadoop.io;

/** A Writable that can serve as a key. */
public interface WritableComparable<T> extends Writable, Comparable<T> {}
