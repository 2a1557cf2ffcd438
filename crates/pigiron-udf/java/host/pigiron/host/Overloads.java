package pigiron.host;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Chooses among the classes that getArgToFuncMapping offers. */
final class Overloads {
    /** Each is cast to those after it. */
    private static final List<Byte> WIDENING = Arrays.asList(DataType.INTEGER, DataType.LONG, DataType.FLOAT,
            DataType.DOUBLE, DataType.BIGINTEGER, DataType.BIGDECIMAL);
    private static final int UNFIT = 1 << 20;
    private static final int FROM_BYTES = 1 << 10;

    final FuncSpec chosen;
    /** The arguments after their casts. */
    final Schema parameters = new Schema();

    Overloads(List<FuncSpec> offered, Schema given, boolean repeatsLast) throws Refusal {
        List<FuncSpec> best = new ArrayList<>();
        long least = UNFIT - 1;
        for (FuncSpec offer : offered) {
            long cost = cost(given.getFields(), wanted(offer, given.size(), repeatsLast));
            if (cost < least) {
                best.clear();
                least = cost;
            }
            if (cost == least) {
                best.add(offer);
            }
        }
        // Bytes can become anything, so nothing tells such overloads apart.
        boolean isAmbiguous = best.size() > 1 && least >= FROM_BYTES;
        if (best.isEmpty() || isAmbiguous) {
            List<String> forms = new ArrayList<>();
            (isAmbiguous ? best : offered).forEach(offer -> forms.add(text(offer.getInputArgsSchema())));
            throw new Refusal("it takes " + String.join(" or ", forms) + ", not " + text(given)
                    + "; cast the arguments");
        }
        chosen = best.get(0);
        List<FieldSchema> wanted = wanted(chosen, given.size(), repeatsLast);
        for (int at = 0; at < given.size(); at++) {
            FieldSchema argument = given.getFields().get(at);
            FieldSchema cast = new FieldSchema(argument.alias, wanted.get(at).type);
            cast.schema = wanted.get(at).schema;
            parameters.add(fitsAsItIs(argument, wanted.get(at)) ? argument : cast);
        }
    }

    private static List<FieldSchema> wanted(FuncSpec offer, int count, boolean repeatsLast) {
        List<FieldSchema> wanted = new ArrayList<>();
        if (offer.getInputArgsSchema() != null) {
            wanted.addAll(offer.getInputArgsSchema().getFields());
        }
        while (repeatsLast && !wanted.isEmpty() && wanted.size() < count) {
            wanted.add(wanted.get(wanted.size() - 1));
        }
        return repeatsLast && wanted.size() == count + 1 ? wanted.subList(0, count) : wanted;
    }

    private static long cost(List<FieldSchema> given, List<FieldSchema> wanted) {
        long cost = given.size() == wanted.size() ? 0 : UNFIT;
        for (int at = 0; at < given.size() && cost < UNFIT; at++) {
            cost += cost(given.get(at), wanted.get(at));
        }
        return cost;
    }

    private static long cost(FieldSchema given, FieldSchema wanted) {
        int from = WIDENING.indexOf(given.type);
        int to = WIDENING.indexOf(wanted.type);
        if (fitsAsItIs(given, wanted)) {
            return 0;
        } else if (given.type == DataType.BYTEARRAY) {
            return FROM_BYTES;
        } else if (given.type == wanted.type) {
            return cost(members(given), members(wanted));
        }
        boolean losesFraction = wanted.type == DataType.BIGINTEGER && from > 1;
        return from >= 0 && to > from && !losesFraction ? to - from : UNFIT;
    }

    private static boolean fitsAsItIs(FieldSchema given, FieldSchema wanted) {
        List<FieldSchema> own = members(given);
        List<FieldSchema> others = members(wanted);
        boolean fits = given.type == wanted.type;
        if (own.isEmpty() || others.isEmpty()) {
            return fits;
        }
        fits &= own.size() == others.size();
        for (int at = 0; fits && at < own.size(); at++) {
            fits = fitsAsItIs(own.get(at), others.get(at));
        }
        return fits;
    }

    /** A bag's schema may or may not have a tuple between it and its fields. */
    private static List<FieldSchema> members(FieldSchema field) {
        List<FieldSchema> members = field.schema == null ? new ArrayList<>() : field.schema.getFields();
        boolean hasTuple = field.type == DataType.BAG && members.size() == 1;
        return hasTuple && members.get(0).type == DataType.TUPLE ? members(members.get(0)) : members;
    }

    private static String text(Schema schema) {
        return text(schema == null ? new ArrayList<>() : schema.getFields());
    }

    private static String text(List<FieldSchema> fields) {
        List<String> types = new ArrayList<>();
        for (FieldSchema field : fields) {
            types.add(Fields.keyword(field.type) + (members(field).isEmpty() ? "" : text(members(field))));
        }
        return "(" + String.join(", ", types) + ")";
    }
}
