package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method that returns a float. */
public class InvokeForFloat extends GenericInvoker<Float> {
    public InvokeForFloat() {}

    public InvokeForFloat(String fullName)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, "");
    }

    public InvokeForFloat(String fullName, String parameters)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, parameters, "true");
    }

    public InvokeForFloat(String fullName, String parameters, String isStatic)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        super(fullName, parameters, isStatic);
    }
}
