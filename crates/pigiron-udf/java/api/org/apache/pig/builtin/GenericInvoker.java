package org.apache.pig.builtin;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.apache.pig.EvalFunc;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Calls a Java method named in a DEFINE. An instance method is called on the first argument. */
public abstract class GenericInvoker<T> extends EvalFunc<T> {
    private static final Class<?>[] PARAMETER_TYPES = {
        String.class, int.class, long.class, float.class, double.class,
        String[].class, int[].class, long[].class, float[].class, double[].class
    };

    private Method method;
    private Class<?>[] types;
    private int receivers;

    public GenericInvoker() {}

    /** The parameters are type names with spaces between, such as 'String int[]'. */
    public GenericInvoker(String fullName, String parameters, String isStatic)
            throws ClassNotFoundException, FrontendException, NoSuchMethodException {
        String[] names = parameters.trim().isEmpty() ? new String[0] : parameters.trim().split("\\s+");
        types = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) types[i] = parameterType(names[i]);
        receivers = isStatic.matches("(?i)true|static") ? 0 : 1;
        int dot = fullName.lastIndexOf('.');
        if (dot < 0) throw new FrontendException(fullName + " is not of the form class.method");
        if (types.length < receivers) throw new FrontendException(fullName + " needs the type of its object");
        Class<?> owner;
        try {
            owner = PigContext.resolveClassName(fullName.substring(0, dot));
        } catch (IOException e) {
            throw new FrontendException(e.getMessage(), e);
        }
        Class<?>[] declared = Arrays.copyOfRange(types, receivers, types.length);
        method = owner.getMethod(fullName.substring(dot + 1), declared);
        if (receivers == 0 && !Modifier.isStatic(method.getModifiers())) {
            throw new FrontendException(fullName + " is not static; give 'false' as the third argument");
        }
    }

    private static Class<?> parameterType(String name) throws FrontendException {
        for (Class<?> type : PARAMETER_TYPES) {
            if (type.getSimpleName().equalsIgnoreCase(name)) return type;
        }
        throw new FrontendException(name + " is not String, int, long, float, double or an array of one");
    }

    @Override
    public Schema outputSchema(Schema input) {
        if (method == null) return null;
        Class<?> result = method.getReturnType();
        byte type = result.isPrimitive()
                ? DataType.findTypeByName(result.getName()) : DataType.findType(result);
        return new Schema(new FieldSchema(null, type));
    }

    @Override
    @SuppressWarnings("unchecked")
    public T exec(Tuple input) throws IOException {
        if (method == null) throw new ExecException("name the method to invoke in a DEFINE");
        if (input.size() < types.length) throw new ExecException(method + " is short of arguments");
        Object[] arguments = new Object[types.length - receivers];
        try {
            for (int i = receivers; i < types.length; i++) {
                Object value = input.get(i);
                if (types[i].isArray() && value != null) value = array(types[i], (DataBag) value);
                arguments[i - receivers] = value;
            }
            return (T) method.invoke(receivers == 0 ? null : input.get(0), arguments);
        } catch (InvocationTargetException e) {
            throw new ExecException(method.getName() + " threw " + e.getCause(), e.getCause());
        } catch (IllegalAccessException | RuntimeException e) {
            throw new ExecException("cannot call " + method + " with " + input, e);
        }
    }

    private static Object array(Class<?> type, DataBag bag) throws ExecException {
        Class<?> element = type.getComponentType();
        Object array = Array.newInstance(element, (int) bag.size());
        int index = 0;
        for (Tuple tuple : bag) {
            Object value = tuple.get(0);
            if (element == int.class) value = DataType.toInteger(value);
            if (element == long.class) value = DataType.toLong(value);
            if (element == float.class) value = DataType.toFloat(value);
            if (element == double.class) value = DataType.toDouble(value);
            Array.set(array, index++, value);
        }
        return array;
    }
}
