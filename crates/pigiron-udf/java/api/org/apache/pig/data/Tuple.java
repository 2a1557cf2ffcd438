package org.apache.pig.data;

import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.io.WritableComparable;
import org.apache.pig.backend.executionengine.ExecException;

/** An ordered list of fields. */
public interface Tuple extends WritableComparable<Object>, Serializable, Iterable<Object> {
    int size();

    Object get(int index) throws ExecException;

    /** The fields themselves, not a copy. */
    List<Object> getAll();

    boolean isNull(int index) throws ExecException;

    byte getType(int index) throws ExecException;

    void set(int index, Object value) throws ExecException;

    void append(Object value);

    long getMemorySize();

    String toDelimitedString(String delimiter) throws ExecException;
}
