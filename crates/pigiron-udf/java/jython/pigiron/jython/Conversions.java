package pigiron.jython;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTime;
import org.python.core.Py;
import org.python.core.PyBoolean;
import org.python.core.PyByteArray;
import org.python.core.PyDictionary;
import org.python.core.PyFloat;
import org.python.core.PyInteger;
import org.python.core.PyList;
import org.python.core.PyLong;
import org.python.core.PyObject;
import org.python.core.PyString;
import org.python.core.PyTuple;
import org.python.core.PyUnicode;
import pigiron.host.Values;

/** Between Pig's values and Jython's. */
final class Conversions {
    private Conversions() {}

    static PyObject[] toPython(List<?> values) {
        PyObject[] converted = new PyObject[values.size()];
        for (int at = 0; at < converted.length; at++) {
            converted[at] = toPython(values.get(at));
        }
        return converted;
    }

    static PyObject toPython(Object value) {
        if (value instanceof String) {
            return new PyUnicode((String) value);
        } else if (value instanceof Integer) {
            return Py.newInteger((int) (Integer) value);
        } else if (value instanceof Tuple) {
            return new PyTuple(toPython(((Tuple) value).getAll()));
        } else if (value instanceof DataBag) {
            PyList list = new PyList();
            ((DataBag) value).forEach(tuple -> list.append(toPython(tuple)));
            return list;
        } else if (value instanceof Map) {
            PyDictionary dictionary = new PyDictionary();
            ((Map<?, ?>) value)
                    .forEach((key, entry) -> dictionary.__setitem__(toPython(key), toPython(entry)));
            return dictionary;
        }
        return Py.java2py(value instanceof DataByteArray ? ((DataByteArray) value).get() : value);
    }

    static Object toPig(PyObject value) {
        if (value instanceof PyString) {
            return value instanceof PyUnicode ? value.toString() : text(value.toString());
        } else if (value instanceof PyBoolean) {
            return value.__nonzero__();
        } else if (value instanceof PyInteger) {
            return value.asInt();
        } else if (value instanceof PyFloat) {
            return value.asDouble();
        } else if (value == Py.None) {
            return null;
        } else if (value instanceof PyLong) {
            BigInteger whole = ((PyLong) value).getValue();
            return whole.bitLength() < 64 ? (Object) whole.longValue() : whole;
        }
        return collectionToPig(value);
    }

    private static Object collectionToPig(PyObject value) {
        if (value instanceof PyTuple) {
            List<Object> members = new ArrayList<>();
            value.asIterable().forEach(member -> members.add(toPig(member)));
            return Values.TUPLES.newTupleNoCopy(members);
        } else if (value instanceof PyList) {
            List<Tuple> tuples = new ArrayList<>();
            for (PyObject item : value.asIterable()) {
                Object converted = toPig(item);
                tuples.add(converted instanceof Tuple ? (Tuple) converted : Values.tupleOf(converted));
            }
            return Values.BAGS.newDefaultBag(tuples);
        } else if (value instanceof PyDictionary) {
            Map<String, Object> map = new HashMap<>();
            for (PyObject key : value.asIterable()) {
                map.put(String.valueOf(toPig(key)), toPig(value.__getitem__(key)));
            }
            return map;
        } else if (value instanceof PyByteArray) {
            return value.toString().getBytes(ISO_8859_1);
        }
        Object java = value.__tojava__(Object.class);
        return java instanceof Timestamp ? new DateTime(java) : java;
    }

    /** A byte string holds UTF-8 wherever it reads as that. */
    private static String text(String bytes) {
        for (int at = 0; at < bytes.length(); at++) {
            if (bytes.charAt(at) >= 0x80) {
                byte[] raw = bytes.getBytes(ISO_8859_1);
                String decoded = new String(raw, UTF_8);
                boolean isUtf8 = decoded.indexOf('\uFFFD') < 0 && bytes.chars().allMatch(c -> c < 256);
                return isUtf8 ? decoded : bytes;
            }
        }
        return bytes;
    }
}
