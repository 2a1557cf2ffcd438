package pigiron.api;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;

/** Reads the type arguments that a class gave to its generic bases. */
public final class TypeArguments {
    private TypeArguments() {}

    /** What stands for the parameter in this subclass; still a variable if some base was extended raw. */
    public static Type of(Class<?> subclass, TypeVariable<?> parameter) {
        if (subclass == parameter.getGenericDeclaration()) return parameter;
        Type inBase = of(subclass.getSuperclass(), parameter);
        int index = Arrays.<Type>asList(subclass.getSuperclass().getTypeParameters()).indexOf(inBase);
        Type base = subclass.getGenericSuperclass();
        if (index < 0 || !(base instanceof ParameterizedType)) return inBase;
        return ((ParameterizedType) base).getActualTypeArguments()[index];
    }

    /** Null when the type is neither a class nor a generic class with arguments. */
    public static Class<?> erased(Type type) {
        Type raw = type instanceof ParameterizedType ? ((ParameterizedType) type).getRawType() : type;
        return raw instanceof Class ? (Class<?>) raw : null;
    }
}
