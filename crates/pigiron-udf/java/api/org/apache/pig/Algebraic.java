package org.apache.pig;

/** An aggregate that can run in stages, each named by the text of a FuncSpec. */
public interface Algebraic {
    String getInitial();

    String getIntermed();

    String getFinal();
}
