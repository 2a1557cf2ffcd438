package org.apache.pig;

/** A storer that may replace an output that exists. */
public interface OverwritableStoreFunc {
    boolean shouldOverwrite();
}
