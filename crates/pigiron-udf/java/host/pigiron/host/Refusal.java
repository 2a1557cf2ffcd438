package pigiron.host;

import java.io.IOException;

/** A mistake that the host itself found. Its message says all, with no stack trace. */
public final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    public Refusal(String message) {
        super(message);
    }
}
