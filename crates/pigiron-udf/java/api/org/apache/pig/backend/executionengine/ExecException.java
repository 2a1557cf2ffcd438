package org.apache.pig.backend.executionengine;

import org.apache.pig.backend.BackendException;

/** A failure while rows are processed. */
public class ExecException extends BackendException {
    private static final long serialVersionUID = 1;

    public ExecException() {}

    public ExecException(String message) {
        super(message);
    }

    public ExecException(Throwable cause) {
        super(cause);
    }

    public ExecException(String message, Throwable cause) {
        super(message, cause);
    }

    public ExecException(String message, int code) {
        super(message, code);
    }

    public ExecException(String message, int code, Throwable cause) {
        super(message, code, cause);
    }

    public ExecException(String message, int code, byte source) {
        super(message, code, source);
    }

    public ExecException(String message, int code, byte source, Throwable cause) {
        super(message, code, source, cause);
    }

    public ExecException(String message, int code, boolean retriable) {
        super(message, code, retriable);
    }

    public ExecException(String message, int code, byte source, boolean retriable) {
        super(message, code, source, retriable);
    }

    public ExecException(String message, int code, byte source, boolean retriable, String details) {
        super(message, code, source, retriable, details);
    }

    public ExecException(String message, int code, byte source, boolean retriable, String details,
            Throwable cause) {
        super(message, code, source, retriable, details, cause);
    }
}
