package org.apache.pig;

import java.io.IOException;
import java.lang.reflect.Type;
import org.apache.pig.data.Tuple;
import pigiron.api.TypeArguments;

/** A function of one argument that maps null to null. */
@SuppressWarnings({"rawtypes", "unchecked"})
public abstract class PrimitiveEvalFunc<I, O> extends TypedOutputEvalFunc<O> {
    protected Class<I> inTypeClass;

    public PrimitiveEvalFunc() {
        Type argument = TypeArguments.of(getClass(), PrimitiveEvalFunc.class.getTypeParameters()[0]);
        inTypeClass = (Class<I>) TypeArguments.erased(argument);
    }

    public PrimitiveEvalFunc(Class argument, Class result) {
        inTypeClass = argument;
        outTypeClass = result;
    }

    public Class<I> getInputTypeClass() {
        return inTypeClass;
    }

    public abstract O exec(I argument) throws IOException;

    @Override
    public O exec(Tuple input) throws IOException {
        verifyInput(input, 1);
        return input.isNull(0) ? null : exec((I) input.get(0));
    }
}
