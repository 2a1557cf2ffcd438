package org.apache.hadoop.fs;

/** Chooses among the files of a listing. */
public interface PathFilter {
    boolean accept(Path path);
}
