package pigiron.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Reads one split through a LoadFunc, a batch at a time. */
final class Reading extends Instance {
    private static final int BATCH_ROWS = 8192;
    private static final int BATCH_BYTES = 2 << 20;

    private final LoadFunc loader;
    private final RecordReader<?, ?> records;
    /** The fields in use. Without a schema, whole rows are sent. */
    private final List<Integer> fields;
    private final Schema schema;
    private final boolean isProjected;
    /** Null for the usual text, which pigiron converts itself. */
    private final LoadCaster caster;

    Reading(Message request) throws Exception {
        super(request);
        TaskAttemptID id = environment.startTask(false, request.number("task"));
        fields = request.list("fields");
        schema = Fields.schema(request.get("schema"));
        isProjected = request.is("is_projected");
        loader = Loaders.make(request.part("recipe"));
        Job job = Job.getInstance(environment.conf);
        loader.setLocation(request.part("recipe").text("location"), job);
        TaskAttemptContext task = new TaskAttemptContextImpl(job.getConfiguration(), id);
        byte[] encoded = ((DataByteArray) request.get("split")).get();
        InputSplit split = Loaders.decoded(encoded, task.getConfiguration());
        InputFormat<?, ?> format = loader.getInputFormat();
        records = format.createRecordReader(split, task);
        records.initialize(split, task);
        PigSplit wrapped =
                new PigSplit(new InputSplit[] {split}, 0, new ArrayList<>(), request.number("task"));
        wrapped.setConf(task.getConfiguration());
        loader.prepareToRead(records, wrapped);
        LoadCaster own = loader.getLoadCaster();
        caster = own == null || own.getClass() == Utf8StorageConverter.class ? null : own;
    }

    @Override
    Message serve(Message request) throws Exception {
        Message reply = new Message();
        for (int column = 0; column < (schema == null ? 1 : fields.size()); column++) {
            reply.with(new ColumnWriter());
        }
        int rows = 0;
        for (long bytes = 0; rows < BATCH_ROWS && bytes < BATCH_BYTES; rows++) {
            Tuple next = loader.getNext();
            if (next == null) {
                reply.with("is_last", true);
                break;
            }
            bytes = 0;
            for (int column = 0; column < reply.output.size(); column++) {
                reply.output.get(column).add(schema == null ? next : field(next, column));
                bytes += reply.output.get(column).bytes();
            }
        }
        return reply.with("rows", rows);
    }

    private Object field(Tuple tuple, int column) throws IOException {
        int position = isProjected ? column : fields.get(column);
        Object value = position < tuple.size() ? tuple.get(position) : null;
        boolean isCast = caster != null && value instanceof DataByteArray;
        return isCast ? cast(((DataByteArray) value).get(), schema.getField(fields.get(column))) : value;
    }

    private Object cast(byte[] bytes, FieldSchema field) throws IOException {
        switch (field.type) {
            case DataType.BOOLEAN:
                return caster.bytesToBoolean(bytes);
            case DataType.INTEGER:
                return caster.bytesToInteger(bytes);
            case DataType.LONG:
                return caster.bytesToLong(bytes);
            case DataType.FLOAT:
                return caster.bytesToFloat(bytes);
            case DataType.DOUBLE:
                return caster.bytesToDouble(bytes);
            case DataType.BIGINTEGER:
                return caster.bytesToBigInteger(bytes);
            case DataType.BIGDECIMAL:
                return caster.bytesToBigDecimal(bytes);
            case DataType.DATETIME:
                return caster.bytesToDateTime(bytes);
            case DataType.CHARARRAY:
                return caster.bytesToCharArray(bytes);
            case DataType.TUPLE:
                return caster.bytesToTuple(bytes, new ResourceFieldSchema(field));
            case DataType.BAG:
                return caster.bytesToBag(bytes, new ResourceFieldSchema(field));
            case DataType.MAP:
                return caster.bytesToMap(bytes, new ResourceFieldSchema(field));
            default:
                return bytes;
        }
    }

    @Override
    void close(boolean completed) throws IOException {
        records.close();
    }
}
