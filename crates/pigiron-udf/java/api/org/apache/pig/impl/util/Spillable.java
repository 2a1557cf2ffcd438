package org.apache.pig.impl.util;

/** Something that can be asked to free memory. */
public interface Spillable {
    /** The number of objects moved to disk. */
    long spill();

    long getMemorySize();
}
