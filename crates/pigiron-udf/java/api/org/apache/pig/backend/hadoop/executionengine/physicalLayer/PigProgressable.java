package org.apache.pig.backend.hadoop.executionengine.physicalLayer;

/** Takes signs of life from functions. */
public interface PigProgressable {
    void progress();

    void progress(String status);
}
