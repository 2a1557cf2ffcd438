package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method that returns an int. */
public class InvokeForInt extends GenericInvoker<Integer> {
    public InvokeForInt() {}

    public InvokeForInt(String fullName)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, "");
    }

    public InvokeForInt(String fullName, String parameters)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        this(fullName, parameters, "true");
    }

    public InvokeForInt(String fullName, String parameters, String isStatic)
            throws FrontendException, ClassNotFoundException, NoSuchMethodException {
        super(fullName, parameters, isStatic);
    }
}
