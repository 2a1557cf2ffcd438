package pigiron.rhino;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.NativeArray;
import org.mozilla.javascript.ScriptRuntime;
import org.mozilla.javascript.Scriptable;
import org.mozilla.javascript.Undefined;
import org.mozilla.javascript.Wrapper;
import pigiron.host.Values;

/** Between Pig's values and JavaScript's. A tuple is an object whose keys are the names in its schema. */
final class Conversions {
    private static final FieldSchema UNKNOWN = new FieldSchema(null, DataType.BYTEARRAY);

    private final Context context;
    private final Scriptable scope;

    Conversions(Context context, Scriptable scope) {
        this.context = context;
        this.scope = scope;
    }

    static FieldSchema field(Schema schema, int at) {
        return schema == null || at >= schema.size() ? UNKNOWN : schema.getFields().get(at);
    }

    Object toScript(Object value, FieldSchema field) throws IOException {
        if (value instanceof Tuple) {
            Scriptable object = context.newObject(scope);
            for (int at = 0; at < ((Tuple) value).size(); at++) {
                FieldSchema member = field(field.schema, at);
                Object converted = toScript(((Tuple) value).get(at), member);
                if (member.alias == null) {
                    object.put(at, object, converted);
                } else {
                    object.put(member.alias, object, converted);
                }
            }
            return object;
        } else if (value instanceof DataBag) {
            List<Object> items = new ArrayList<>();
            for (Tuple tuple : (DataBag) value) {
                items.add(toScript(tuple, field(field.schema, 0)));
            }
            return context.newArray(scope, items.toArray());
        } else if (value instanceof Map) {
            Scriptable object = context.newObject(scope);
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                Object converted = toScript(entry.getValue(), field(field.schema, 0));
                ScriptRuntime.setObjectElem(object, entry.getKey(), converted, context);
            }
            return object;
        }
        return Context.javaToJS(value instanceof DataByteArray ? value.toString() : value, scope);
    }

    static Object toPig(Object value, FieldSchema field) {
        if (value == Scriptable.NOT_FOUND || value instanceof Undefined) {
            return null;
        } else if (value instanceof Wrapper) {
            return ((Wrapper) value).unwrap();
        } else if (value instanceof Number && field.type == DataType.CHARARRAY) {
            return Context.toString(value);
        } else if (value instanceof Double
                && (field.type == DataType.INTEGER || field.type == DataType.LONG)) {
            // JavaScript has no whole numbers of its own, so Pig drops the fraction.
            return ((Double) value).longValue();
        } else if (!(value instanceof Scriptable)) {
            return value;
        }
        Scriptable object = (Scriptable) value;
        if (field.type == DataType.TUPLE) {
            return tuple(object, field.schema);
        } else if (object instanceof NativeArray) {
            List<Tuple> tuples = new ArrayList<>();
            for (int at = 0; at < ((NativeArray) object).getLength(); at++) {
                Object item = object.get(at, object);
                Schema members = field(field.schema, 0).schema;
                boolean isObject = item instanceof Scriptable && !(item instanceof Wrapper);
                tuples.add(isObject
                        ? tuple((Scriptable) item, members)
                        : Values.tupleOf(toPig(item, field(members, 0))));
            }
            return Values.BAGS.newDefaultBag(tuples);
        }
        Map<String, Object> map = new HashMap<>();
        for (Object key : object.getIds()) {
            map.put(key.toString(), toPig(member(object, key), field(field.schema, 0)));
        }
        return map;
    }

    private static Tuple tuple(Scriptable object, Schema schema) {
        List<Object> members = new ArrayList<>();
        Object[] keys = object.getIds();
        boolean isByName = schema != null && !(object instanceof NativeArray);
        for (int at = 0; at < (isByName ? schema.size() : keys.length); at++) {
            FieldSchema field = field(schema, at);
            Object key = !isByName ? keys[at] : field.alias == null ? (Object) at : field.alias;
            members.add(toPig(member(object, key), field));
        }
        return Values.TUPLES.newTupleNoCopy(members);
    }

    private static Object member(Scriptable object, Object key) {
        return key instanceof Integer
                ? object.get((Integer) key, object)
                : object.get(key.toString(), object);
    }
}
