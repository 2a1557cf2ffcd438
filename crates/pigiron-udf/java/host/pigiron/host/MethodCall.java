package pigiron.host;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** `INVOKE&Class.method(...)`, or with a name that has no class, a method of the first argument. */
public final class MethodCall extends EvalFunc<Object> {
    private static final Class<?>[] OWNERS = {
        String.class, Integer.class, Long.class, Float.class, Double.class, Boolean.class,
        java.math.BigInteger.class, java.math.BigDecimal.class, org.joda.time.DateTime.class,
    };

    private final String name;
    private final boolean isStatic;
    private Method method;

    public MethodCall(String name) {
        this.name = name;
        isStatic = name.contains(".");
    }

    @Override
    public Schema outputSchema(Schema arguments) {
        try {
            return new Schema(new FieldSchema(null, pigType(find(arguments).getReturnType())));
        } catch (Refusal absent) {
            throw new IllegalArgumentException(absent);
        }
    }

    @Override
    public Object exec(Tuple input) throws IOException {
        method = method == null ? find(getInputSchema()) : method;
        List<Object> values = input.getAll();
        Object[] arguments = values.subList(isStatic ? 0 : 1, values.size()).toArray();
        try {
            return values.contains(null) ? null : method.invoke(isStatic ? null : values.get(0), arguments);
        } catch (ReflectiveOperationException thrown) {
            throw new IOException(name + " failed", thrown);
        }
    }

    private Method find(Schema arguments) throws Refusal {
        if (arguments == null) {
            throw new Refusal("INVOKE needs arguments with types");
        }
        List<FieldSchema> fields = arguments.getFields().subList(isStatic ? 0 : 1, arguments.size());
        for (Method candidate : owner(arguments).getMethods()) {
            Class<?>[] parameters = candidate.getParameterTypes();
            boolean fits = candidate.getName().equals(name.substring(name.lastIndexOf('.') + 1))
                    && Modifier.isStatic(candidate.getModifiers()) == isStatic
                    && parameters.length == fields.size() && !candidate.isBridge();
            for (int at = 0; fits && at < parameters.length; at++) {
                fits = pigType(parameters[at]) == fields.get(at).type;
            }
            if (fits) {
                return candidate;
            }
        }
        throw new Refusal("there is no method " + name + " for the arguments " + arguments);
    }

    private Class<?> owner(Schema arguments) throws Refusal {
        if (isStatic) {
            String owner = name.substring(0, name.lastIndexOf('.'));
            try {
                return Classes.named(owner.contains(".") ? owner : "java.lang." + owner);
            } catch (ClassNotFoundException absent) {
                throw new Refusal("there is no class " + owner);
            }
        }
        for (Class<?> owner : OWNERS) {
            if (pigType(owner) == arguments.getFields().get(0).type) {
                return owner;
            }
        }
        throw new Refusal("INVOKE needs text, a number, a boolean or a datetime to call " + name + " on");
    }

    private static byte pigType(Class<?> type) {
        return DataType.findType((java.lang.reflect.Type) MethodType.methodType(type).wrap().returnType());
    }
}
