package org.apache.hadoop.util;

/** Takes signs of life from long work. */
public interface Progressable {
    void progress();
}
