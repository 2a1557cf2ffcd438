package org.apache.pig.backend.hadoop.executionengine.physicalLayer;

/** Takes the warnings of functions. */
public interface PigLogger {
    @SuppressWarnings("rawtypes")
    void warn(Object source, String message, Enum kind);
}
