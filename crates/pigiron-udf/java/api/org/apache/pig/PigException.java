package org.apache.pig;

import java.io.IOException;

/** A failure with an error number and a guess at whose fault it is. */
public class PigException extends IOException {
    public static final byte ERROR = -1;
    public static final byte INPUT = 2;
    public static final byte BUG = 4;
    public static final byte USER_ENVIRONMENT = 8;
    public static final byte REMOTE_ENVIRONMENT = 16;
    private static final long serialVersionUID = 1;

    protected int errorCode;
    protected byte errorSource = BUG;
    protected boolean retriable;
    protected String detailedMessage;

    public PigException() {}

    public PigException(String message) {
        super(message);
    }

    public PigException(Throwable cause) {
        super(cause);
    }

    public PigException(String message, Throwable cause) {
        super(message, cause);
    }

    public PigException(String message, int code) {
        this(message, code, BUG);
    }

    public PigException(String message, int code, Throwable cause) {
        this(message, code, BUG, cause);
    }

    public PigException(String message, int code, byte source) {
        this(message, code, source, false);
    }

    public PigException(String message, int code, byte source, Throwable cause) {
        this(message, code, source, false, null, cause);
    }

    public PigException(String message, int code, boolean retriable) {
        this(message, code, BUG, retriable);
    }

    public PigException(String message, int code, byte source, boolean retriable) {
        this(message, code, source, retriable, null);
    }

    public PigException(String message, int code, byte source, boolean retriable, String details) {
        super(message);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
        detailedMessage = details;
    }

    public PigException(String message, int code, byte source, boolean retriable, String details,
            Throwable cause) {
        super(message, cause);
        errorCode = code;
        errorSource = source;
        this.retriable = retriable;
        detailedMessage = details;
    }

    public int getErrorCode() {
        return errorCode;
    }

    public byte getErrorSource() {
        return errorSource;
    }

    public boolean retriable() {
        return retriable;
    }

    public String getDetailedMessage() {
        return detailedMessage;
    }
}
