package org.apache.pig.builtin;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.pig.LoadStoreCaster;
import org.apache.pig.PigWarning;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import pigiron.api.Counters;
import pigiron.api.IsoDates;

/** Casts between values and PigStorage's text. What cannot be read becomes null, with a warning. */
public class Utf8StorageConverter implements LoadStoreCaster {
    protected BagFactory mBagFactory = BagFactory.getInstance();
    protected TupleFactory mTupleFactory = TupleFactory.getInstance();
    protected final Log mLog = LogFactory.getLog(getClass());

    private static <T> T discarded() {
        Counters.warning(PigWarning.FIELD_DISCARDED_TYPE_CONVERSION_FAILED);
        return null;
    }

    private static <T> T scalar(byte[] bytes, Function<String, T> parser) {
        if (bytes == null || bytes.length == 0) return null;
        try {
            return parser.apply(new String(bytes, StandardCharsets.UTF_8));
        } catch (IllegalArgumentException e) {
            return discarded();
        }
    }

    private Object nested(byte[] bytes, byte type, ResourceFieldSchema field) {
        try {
            return bytes == null ? null : new NestedText(this, bytes).read(type, field);
        } catch (IOException e) {
            return discarded();
        }
    }

    /** Also takes a fraction or an exponent, and drops what follows the point. */
    private static long whole(String text, long least, long most) {
        try {
            long exact = Long.parseLong(text);
            if (exact >= least && exact <= most) return exact;
        } catch (NumberFormatException e) {
            double rough = Double.parseDouble(text);
            long cut = (long) rough;
            if (Math.abs(rough) <= 0x1p63 && cut >= least && cut <= most) return cut;
        }
        throw new NumberFormatException(text);
    }

    private static String withoutLongMark(String text) {
        return text.endsWith("L") || text.endsWith("l") ? text.substring(0, text.length() - 1) : text;
    }

    @Override
    public Boolean bytesToBoolean(byte[] bytes) throws IOException {
        return DataType.toBoolean(bytesToCharArray(bytes));
    }

    @Override
    public Integer bytesToInteger(byte[] bytes) throws IOException {
        return scalar(bytes, text -> (int) whole(text.trim(), Integer.MIN_VALUE, Integer.MAX_VALUE));
    }

    @Override
    public Long bytesToLong(byte[] bytes) throws IOException {
        return scalar(bytes, text -> whole(withoutLongMark(text.trim()), Long.MIN_VALUE, Long.MAX_VALUE));
    }

    @Override
    public Float bytesToFloat(byte[] bytes) throws IOException {
        return scalar(bytes, Float::valueOf);
    }

    @Override
    public Double bytesToDouble(byte[] bytes) {
        return scalar(bytes, Double::valueOf);
    }

    @Override
    public BigInteger bytesToBigInteger(byte[] bytes) throws IOException {
        return scalar(bytes, BigInteger::new);
    }

    @Override
    public BigDecimal bytesToBigDecimal(byte[] bytes) throws IOException {
        return scalar(bytes, BigDecimal::new);
    }

    @Override
    public DateTime bytesToDateTime(byte[] bytes) throws IOException {
        return scalar(bytes, IsoDates::parse);
    }

    @Override
    public String bytesToCharArray(byte[] bytes) throws IOException {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public Map<String, Object> bytesToMap(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return DataType.toMap(nested(bytes, DataType.MAP, field));
    }

    @Override
    public Tuple bytesToTuple(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return DataType.toTuple(nested(bytes, DataType.TUPLE, field));
    }

    @Override
    public DataBag bytesToBag(byte[] bytes, ResourceFieldSchema field) throws IOException {
        return DataType.toBag(nested(bytes, DataType.BAG, field));
    }

    @Override
    public byte[] toBytes(Boolean value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Integer value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Long value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Float value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Double value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(BigInteger value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(BigDecimal value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(DateTime value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(String value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(DataByteArray value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Map<String, Object> value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(Tuple value) throws IOException {
        return DataType.toBytes(value);
    }

    @Override
    public byte[] toBytes(DataBag value) throws IOException {
        return DataType.toBytes(value);
    }
}
