package pigiron.host;

import java.util.ArrayList;
import java.util.List;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** The first byte of each encoded value, and short ways to make tuples and bags. */
public final class Values {
    static final byte BOOLEAN = 1;
    static final byte INT = 2;
    static final byte LONG = 3;
    static final byte FLOAT = 4;
    static final byte DOUBLE = 5;
    static final byte DATETIME = 6;
    static final byte BYTES = 7;
    static final byte TEXT = 8;
    static final byte BIGINTEGER = 9;
    static final byte BIGDECIMAL = 10;
    static final byte MAP = 11;
    static final byte TUPLE = 12;
    static final byte BAG = 13;

    public static final TupleFactory TUPLES = TupleFactory.getInstance();
    public static final BagFactory BAGS = BagFactory.getInstance();

    private Values() {}

    public static Tuple tuple(List<?> members) {
        return TUPLES.newTupleNoCopy(new ArrayList<Object>(members));
    }

    public static Tuple tupleOf(Object only) {
        List<Object> members = new ArrayList<>(1);
        members.add(only);
        return TUPLES.newTupleNoCopy(members);
    }

    static Tuple followed(Tuple arguments, List<Object> more) {
        for (int at = 0; at < more.size(); at++) {
            arguments.append(more.get(at));
        }
        return arguments;
    }

    /** What a function of one bag is called with. */
    static Tuple bagArgument(List<Tuple> tuples) {
        DataBag bag = BAGS.newDefaultBag(tuples);
        return tupleOf(bag);
    }
}
