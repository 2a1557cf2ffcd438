package org.apache.pig;

/** An accumulator that can say it needs no more of the group. */
public interface TerminatingAccumulator<T> extends Accumulator<T> {
    boolean isFinished();
}
