package org.apache.pig.parser;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Text that is not a valid schema. */
public class ParserException extends FrontendException {
    private static final long serialVersionUID = 1;

    public ParserException(String message) {
        super(message);
    }

    public ParserException(String message, Throwable cause) {
        super(message, cause);
    }
}
