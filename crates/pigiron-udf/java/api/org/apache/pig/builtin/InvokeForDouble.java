package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method that returns a double. */
public class InvokeForDouble extends GenericInvoker<Double> {
    public InvokeForDouble() {}

    public InvokeForDouble(String fullName)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, "");
    }

    public InvokeForDouble(String fullName, String parameters)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, parameters, "true");
    }

    public InvokeForDouble(String fullName, String parameters, String isStatic)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        super(fullName, parameters, isStatic);
    }
}
