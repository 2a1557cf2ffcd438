package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;
import pigiron.api.Counters;
import pigiron.api.TypeArguments;

/** A function that knows the class of its result. */
public abstract class TypedOutputEvalFunc<O> extends EvalFunc<O> {
    @SuppressWarnings("unchecked")
    protected Class<O> outTypeClass = (Class<O>) TypeArguments.erased(returnType);

    public Class<O> getOutputTypeClass() {
        return outTypeClass;
    }

    protected String getCounterGroup() {
        return getClass().getName();
    }

    protected void verifyInput(Tuple input, int fewest) throws IOException {
        verifyUdfInput(getCounterGroup(), input, fewest);
    }

    protected static void verifyUdfInput(String function, Tuple input, int fewest) throws IOException {
        if (input == null || input.size() < fewest) {
            throw new IOException(function + " needs " + fewest + " or more arguments, not " + input);
        }
    }

    protected static void safeIncrCounter(String group, String name, Long amount) {
        Counters.get(group, name).increment(amount);
    }
}
