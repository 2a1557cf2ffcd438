package org.apache.pig.data;

import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hadoop.io.WritableComparable;
import org.apache.pig.PigException;
import org.apache.pig.backend.executionengine.ExecException;
import org.joda.time.DateTime;
import pigiron.api.IsoDates;
import pigiron.api.TypeArguments;

/** The codes of Pig's types, with comparison and conversion of their values. */
public class DataType {
    public static final byte ERROR = -1;
    public static final byte UNKNOWN = 0;
    public static final byte NULL = 1;
    public static final byte BOOLEAN = 5;
    public static final byte BYTE = 6;
    public static final byte INTEGER = 10;
    public static final byte LONG = 15;
    public static final byte FLOAT = 20;
    public static final byte DOUBLE = 25;
    public static final byte DATETIME = 30;
    public static final byte BYTEARRAY = 50;
    public static final byte CHARARRAY = 55;
    public static final byte BIGCHARARRAY = 60;
    public static final byte BIGINTEGER = 65;
    public static final byte BIGDECIMAL = 70;
    public static final byte MAP = 100;
    public static final byte TUPLE = 110;
    public static final byte BAG = 120;
    public static final byte GENERIC_WRITABLECOMPARABLE = 123;
    public static final byte INTERNALMAP = 127;

    private static final byte[] CODES = {
        BOOLEAN, BYTE, INTEGER, LONG, FLOAT, DOUBLE, DATETIME, BYTEARRAY, CHARARRAY, BIGCHARARRAY,
        BIGINTEGER, BIGDECIMAL, MAP, TUPLE, BAG, GENERIC_WRITABLECOMPARABLE, INTERNALMAP
    };
    private static final List<String> NAMES = Arrays.asList(
        "boolean", "byte", "int", "long", "float", "double", "datetime", "bytearray", "chararray",
        "bigchararray", "biginteger", "bigdecimal", "map", "tuple", "bag", "generic_writablecomparable",
        "internalmap"
    );

    /** Tests classes before interfaces, whose tests are slow when they fail. */
    public static byte findType(Object value) {
        if (value == null) return NULL;
        if (value instanceof String) return CHARARRAY;
        if (value instanceof Integer) return INTEGER;
        if (value instanceof Long) return LONG;
        if (value instanceof Double) return DOUBLE;
        if (value instanceof DataByteArray) return BYTEARRAY;
        if (value instanceof DefaultTuple) return TUPLE;
        if (value instanceof DefaultAbstractBag) return BAG;
        if (value instanceof Float) return FLOAT;
        if (value instanceof Boolean) return BOOLEAN;
        if (value instanceof HashMap) return MAP;
        return findType(value.getClass());
    }

    public static byte findType(Type type) {
        if (type == null) return NULL;
        Class<?> raw = TypeArguments.erased(type);
        if (raw == null) return ERROR;
        if (raw == String.class) return CHARARRAY;
        if (raw == Integer.class) return INTEGER;
        if (raw == Long.class) return LONG;
        if (raw == Double.class) return DOUBLE;
        if (raw == Float.class) return FLOAT;
        if (raw == Boolean.class) return BOOLEAN;
        if (raw == Byte.class) return BYTE;
        if (raw == DataByteArray.class) return BYTEARRAY;
        if (raw == BigInteger.class) return BIGINTEGER;
        if (raw == BigDecimal.class) return BIGDECIMAL;
        if (Tuple.class.isAssignableFrom(raw)) return TUPLE;
        if (DataBag.class.isAssignableFrom(raw)) return BAG;
        if (Map.class.isAssignableFrom(raw)) return MAP;
        if (raw == DateTime.class) return DATETIME;
        return WritableComparable.class.isAssignableFrom(raw) ? GENERIC_WRITABLECOMPARABLE : ERROR;
    }

    public static String findTypeName(Object value) {
        return findTypeName(findType(value));
    }

    public static String findTypeName(byte type) {
        int index = Arrays.binarySearch(CODES, type);
        return index >= 0 ? NAMES.get(index) : type == NULL ? "NULL" : "Unknown";
    }

    public static byte findTypeByName(String name) {
        if (name == null) return NULL;
        int index = NAMES.indexOf(name.toLowerCase(Locale.ROOT));
        return index < 0 ? UNKNOWN : CODES[index];
    }

    public static byte[] genAllTypes() {
        return CODES.clone();
    }

    public static Map<Byte, String> genTypeToNameMap() {
        Map<Byte, String> names = new HashMap<>();
        for (byte type : CODES) {
            names.put(type, type == INTEGER ? "INTEGER" : findTypeName(type).toUpperCase(Locale.ROOT));
        }
        return names;
    }

    public static Map<String, Byte> genNameToTypeMap() {
        Map<String, Byte> types = new HashMap<>();
        genTypeToNameMap().forEach((type, name) -> types.put(name, type));
        return types;
    }

    public static boolean isSchemaType(byte type) {
        return type == TUPLE || type == BAG || type == MAP;
    }

    public static boolean isSchemaType(Object value) {
        return isSchemaType(findType(value));
    }

    public static boolean isComplex(byte type) {
        return isSchemaType(type) || type == INTERNALMAP;
    }

    public static boolean isComplex(Object value) {
        return isComplex(findType(value));
    }

    public static boolean isAtomic(byte type) {
        return Arrays.binarySearch(CODES, type) >= 0 && !isComplex(type);
    }

    public static boolean isAtomic(Object value) {
        return isAtomic(findType(value));
    }

    public static boolean isNumberType(byte type) {
        return type == INTEGER || type == LONG || type == FLOAT || type == DOUBLE
                || type == BIGINTEGER || type == BIGDECIMAL;
    }

    public static boolean isUsableType(byte type) {
        return type != ERROR && type != UNKNOWN && type != NULL;
    }

    public static boolean castable(byte to, byte from) {
        boolean amongNumbersAndText =
                (isNumberType(to) || to == CHARARRAY) && (isNumberType(from) || from == CHARARRAY);
        return isUsableType(to) && (to == from || from == BYTEARRAY || amongNumbersAndText);
    }

    /** The type that holds both, or ERROR. */
    public static byte mergeType(byte left, byte right) {
        if (!isUsableType(left) || !isUsableType(right)) return ERROR;
        if (left == right || right == BYTEARRAY) return left;
        if (left == BYTEARRAY) return right;
        return isNumberType(left) && isNumberType(right) ? (byte) Math.max(left, right) : ERROR;
    }

    /** Values of different types are ordered by their codes, which puts null first. */
    public static int compare(Object left, Object right) {
        return compare(left, right, findType(left), findType(right));
    }

    @SuppressWarnings("unchecked")
    public static int compare(Object left, Object right, byte leftType, byte rightType) {
        if (leftType != rightType) return Integer.compare(leftType, rightType);
        if (left == null || right == null) return Boolean.compare(left != null, right != null);
        if (leftType == MAP) return compareMaps((Map<Object, Object>) left, (Map<Object, Object>) right);
        return ((Comparable<Object>) left).compareTo(right);
    }

    private static int compareMaps(Map<Object, Object> left, Map<Object, Object> right) {
        int order = Integer.compare(left.size(), right.size());
        Iterator<Object> leftKeys = new TreeSet<>(left.keySet()).iterator();
        Iterator<Object> rightKeys = new TreeSet<>(right.keySet()).iterator();
        while (order == 0 && leftKeys.hasNext()) {
            Object key = leftKeys.next();
            order = compare(key, rightKeys.next());
            if (order == 0) order = compare(left.get(key), right.get(key));
        }
        return order;
    }

    public static boolean equalByteArrays(byte[] left, byte[] right) {
        return Arrays.equals(left, right);
    }

    public static String mapToString(Map<String, Object> map) {
        StringJoiner text = new StringJoiner(",", "[", "]");
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            text.add(entry.getKey() + "#" + Objects.toString(entry.getValue(), ""));
        }
        return text.toString();
    }

    private static ExecException refusal(Object value, byte target) {
        String message = "cannot convert the " + findTypeName(value) + " " + value
                + " to " + findTypeName(target);
        return new ExecException(message, 1071, PigException.INPUT);
    }

    private static <T> T toNumber(Object value, byte type, byte target, Function<Number, T> fromNumber,
            Function<String, T> fromText) throws ExecException {
        if (value == null || type == NULL) return null;
        try {
            if (value instanceof Number) return fromNumber.apply((Number) value);
            if (type == CHARARRAY || type == BYTEARRAY) return fromText.apply(value.toString());
            if (type == BOOLEAN) return fromNumber.apply((Boolean) value ? 1 : 0);
            if (type == DATETIME) return fromNumber.apply(((DateTime) value).getMillis());
        } catch (NumberFormatException e) {
            throw new ExecException(refusal(value, target).getMessage(), 1074, PigException.INPUT, e);
        }
        throw refusal(value, target);
    }

    public static Integer toInteger(Object value) throws ExecException {
        return value instanceof Integer ? (Integer) value : toInteger(value, findType(value));
    }

    public static Integer toInteger(Object value, byte type) throws ExecException {
        return toNumber(value, type, INTEGER, Number::intValue, Integer::valueOf);
    }

    public static Long toLong(Object value) throws ExecException {
        return value instanceof Long ? (Long) value : toLong(value, findType(value));
    }

    public static Long toLong(Object value, byte type) throws ExecException {
        return toNumber(value, type, LONG, Number::longValue, Long::valueOf);
    }

    public static Float toFloat(Object value) throws ExecException {
        return toFloat(value, findType(value));
    }

    public static Float toFloat(Object value, byte type) throws ExecException {
        return toNumber(value, type, FLOAT, Number::floatValue, Float::valueOf);
    }

    public static Double toDouble(Object value) throws ExecException {
        return value instanceof Double ? (Double) value : toDouble(value, findType(value));
    }

    public static Double toDouble(Object value, byte type) throws ExecException {
        return toNumber(value, type, DOUBLE, Number::doubleValue, Double::valueOf);
    }

    public static BigInteger toBigInteger(Object value) throws ExecException {
        return toBigInteger(value, findType(value));
    }

    public static BigInteger toBigInteger(Object value, byte type) throws ExecException {
        if (value instanceof BigInteger) return (BigInteger) value;
        if (value instanceof BigDecimal) return ((BigDecimal) value).toBigInteger();
        return toNumber(value, type, BIGINTEGER, n -> BigInteger.valueOf(n.longValue()), BigInteger::new);
    }

    public static BigDecimal toBigDecimal(Object value) throws ExecException {
        return toBigDecimal(value, findType(value));
    }

    public static BigDecimal toBigDecimal(Object value, byte type) throws ExecException {
        Object widened = value instanceof Float ? toDouble(value) : value;
        return toNumber(widened, type, BIGDECIMAL, n -> new BigDecimal(n.toString()), BigDecimal::new);
    }

    public static Boolean toBoolean(Object value) throws ExecException {
        return toBoolean(value, findType(value));
    }

    /** Text other than true or false gives null. */
    public static Boolean toBoolean(Object value, byte type) throws ExecException {
        if (type == DATETIME) throw refusal(value, BOOLEAN);
        if (value instanceof BigDecimal) return ((BigDecimal) value).signum() != 0;
        return toNumber(value, type, BOOLEAN, n -> n.doubleValue() != 0,
                text -> text.matches("(?i)true|false") ? Boolean.valueOf(text) : null);
    }

    public static DateTime toDateTime(Object value) throws ExecException {
        return toDateTime(value, findType(value));
    }

    public static DateTime toDateTime(Object value, byte type) throws ExecException {
        if (value == null || type == DATETIME) return (DateTime) value;
        if (isNumberType(type)) return new DateTime(((Number) value).longValue());
        try {
            if (type == CHARARRAY) return IsoDates.parse((String) value);
            // Only a chararray keeps its own offset.
            if (type == BYTEARRAY) return new DateTime(value.toString());
        } catch (IllegalArgumentException e) {
            throw new ExecException(refusal(value, DATETIME).getMessage(), 2054, PigException.BUG, e);
        }
        throw refusal(value, DATETIME);
    }

    public static String toString(Object value) throws ExecException {
        return toString(value, findType(value));
    }

    public static String toString(Object value, byte type) throws ExecException {
        if (value == null) return null;
        if (type < BOOLEAN || type > BIGDECIMAL) throw refusal(value, CHARARRAY);
        return value.toString();
    }

    public static byte[] toBytes(Object value) throws ExecException {
        return toBytes(value, findType(value));
    }

    public static byte[] toBytes(Object value, byte type) throws ExecException {
        if (value == null) return null;
        if (type == BYTEARRAY) return ((DataByteArray) value).get();
        if (type == BYTE) return new byte[] {(Byte) value};
        if (type < BOOLEAN || type > BAG) throw refusal(value, BYTEARRAY);
        return (type == MAP ? mapToString(toMap(value)) : value.toString()).getBytes(StandardCharsets.UTF_8);
    }

    @SuppressWarnings("unchecked")
    public static Map<String, Object> toMap(Object value) throws ExecException {
        if (value == null || value instanceof Map) return (Map<String, Object>) value;
        throw refusal(value, MAP);
    }

    public static Tuple toTuple(Object value) throws ExecException {
        if (value == null || value instanceof Tuple) return (Tuple) value;
        throw refusal(value, TUPLE);
    }

    public static DataBag toBag(Object value) throws ExecException {
        if (value == null || value instanceof DataBag) return (DataBag) value;
        throw refusal(value, BAG);
    }
}
