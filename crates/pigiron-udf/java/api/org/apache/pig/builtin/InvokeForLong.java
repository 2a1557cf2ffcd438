package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method that returns a long. */
public class InvokeForLong extends GenericInvoker<Long> {
    public InvokeForLong() {}

    public InvokeForLong(String fullName)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, "");
    }

    public InvokeForLong(String fullName, String parameters)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, parameters, "true");
    }

    public InvokeForLong(String fullName, String parameters, String isStatic)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        super(fullName, parameters, isStatic);
    }
}
