package pigiron.api;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.AccumulatorEvalFunc;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.builtin.COUNT;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/**
 * The builtin aggregates, for Java code that calls or extends them; scripts use the engine's own.
 * Jars link to the exact result type of exec and getValue, so there is a base for each.
 */
public abstract class Aggregate<T> extends AccumulatorEvalFunc<T> implements Algebraic {
    /** What is computed from the first column of a bag. */
    public enum Kind {
        COUNT, SUM, AVG, MIN, MAX
    }

    private final Kind kind;
    private final byte type;
    private final Fold running;

    /** The type, LONG or DOUBLE, is the one in which inputs are combined. */
    private Aggregate(Kind kind, byte type) {
        this.kind = kind;
        this.type = type;
        running = new Fold(kind, type);
    }

    @Override
    public T exec(Tuple input) throws IOException {
        return new Fold(kind, type).addRows(input).result();
    }

    @Override
    public void accumulate(Tuple piece) throws IOException {
        running.addRows(piece);
    }

    @Override
    public T getValue() {
        return running.result();
    }

    @Override
    public void cleanup() {
        running.value = null;
        running.count = 0;
    }

    @Override
    public Schema outputSchema(Schema input) {
        return new Schema(new FieldSchema(null, DataType.findType(returnType)));
    }

    private String stage(String name) {
        return new FuncSpec(Stage.class.getName(), new String[] {name, kind.name(), "" + type}).toString();
    }

    @Override
    public String getInitial() {
        return stage("initial");
    }

    @Override
    public String getIntermed() {
        return stage("intermediate");
    }

    @Override
    public String getFinal() {
        return stage("final");
    }

    /** An aggregate whose result is a long. */
    public abstract static class OfLong extends Aggregate<Long> {
        protected OfLong(Kind kind, byte type) {
            super(kind, type);
        }

        @Override
        public Long exec(Tuple input) throws IOException {
            return super.exec(input);
        }

        @Override
        public Long getValue() {
            return super.getValue();
        }
    }

    /** An aggregate whose result is a double. */
    public abstract static class OfDouble extends Aggregate<Double> {
        protected OfDouble(Kind kind, byte type) {
            super(kind, type);
        }

        @Override
        public Double exec(Tuple input) throws IOException {
            return super.exec(input);
        }

        @Override
        public Double getValue() {
            return super.getValue();
        }
    }

    /** Any of the three stages. A partial result is the value so far and the number of inputs in it. */
    public static final class Stage extends EvalFunc<Object> {
        private final String name;
        private final Kind kind;
        private final byte type;

        public Stage(String name, String kind, String type) {
            this.name = name;
            this.kind = Kind.valueOf(kind);
            this.type = Byte.parseByte(type);
            if (!name.equals("final")) returnType = Tuple.class;
        }

        @Override
        public Object exec(Tuple input) throws IOException {
            Fold fold = new Fold(kind, type);
            if (name.equals("initial")) {
                fold.addRows(input);
            } else {
                for (Tuple partial : (DataBag) input.get(0)) fold.add(partial.get(0), (Long) partial.get(1));
            }
            if (name.equals("final")) return fold.result();
            return TupleFactory.getInstance().newTuple(Arrays.<Object>asList(fold.value, fold.count));
        }
    }

    private static final class Fold {
        private final Kind kind;
        private final boolean whole;
        private Object value;
        private long count;

        Fold(Kind kind, byte type) {
            this.kind = kind;
            whole = type == DataType.LONG;
        }

        Fold addRows(Tuple input) throws ExecException {
            if (input.isNull(0)) return this;
            for (Tuple row : (DataBag) input.get(0)) {
                if (row != null && row.size() > 0 && !row.isNull(0)) add(row.get(0), 1);
            }
            return this;
        }

        void add(Object input, long inputs) throws ExecException {
            count += inputs;
            if (kind == Kind.COUNT || input == null) return;
            Object next = whole ? (Object) DataType.toLong(input) : DataType.toDouble(input);
            if (value == null) {
                value = next;
            } else if (kind == Kind.MIN || kind == Kind.MAX) {
                int order = DataType.compare(next, value);
                if (kind == Kind.MIN ? order < 0 : order > 0) value = next;
            } else if (whole) {
                value = (Long) value + (Long) next;
            } else {
                value = (Double) value + (Double) next;
            }
        }

        @SuppressWarnings("unchecked")
        <R> R result() {
            if (kind == Kind.COUNT) return (R) (Object) count;
            if (kind != Kind.AVG || value == null) return (R) value;
            return (R) (Object) (((Number) value).doubleValue() / count);
        }
    }
}
