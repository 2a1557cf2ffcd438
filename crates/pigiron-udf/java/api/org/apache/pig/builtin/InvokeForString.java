package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method that returns a String. */
public class InvokeForString extends GenericInvoker<String> {
    public InvokeForString() {}

    public InvokeForString(String fullName)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, "");
    }

    public InvokeForString(String fullName, String parameters)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, parameters, "true");
    }

    public InvokeForString(String fullName, String parameters, String isStatic)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        super(fullName, parameters, isStatic);
    }
}
