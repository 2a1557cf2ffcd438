package org.apache.pig.builtin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.pig.Expression;
import org.apache.pig.FileInputLoadFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.StoreFunc;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextInputFormat;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigTextOutputFormat;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.StorageUtil;
import org.apache.pig.impl.util.UDFContext;

/** Delimited text, as a base for users' loaders and storers. Scripts get the engine's own PigStorage. */
@SuppressWarnings({"rawtypes", "unchecked"})
public class PigStorage extends FileInputLoadFunc
        implements StoreFuncInterface, LoadPushDown, LoadMetadata, StoreMetadata, OverwritableStoreFunc {
    private static final String OPTION = "--?(schema|noschema|tagFile|tagPath|tagsource|overwrite)";

    protected final Log mLog = LogFactory.getLog(getClass());
    protected RecordReader in;
    protected RecordWriter writer;
    protected String signature;
    protected ResourceSchema schema;
    protected LoadCaster caster;
    protected boolean[] mRequiredColumns;

    private final byte delimiter;
    private final List<String> options = new ArrayList<>();
    private boolean restored;
    private String tag;

    public PigStorage() {
        this("\t");
    }

    public PigStorage(String delimiter) {
        this(delimiter, "");
    }

    public PigStorage(String delimiter, String options) {
        this.delimiter = StorageUtil.parseFieldDel(delimiter);
        for (String word : options.trim().split("[\\s=]+")) {
            if (word.startsWith("-") && !word.matches(OPTION)) {
                throw new IllegalArgumentException("PigStorage has no option " + word);
            }
            this.options.add(word.replaceFirst("^--", "-").replace("-tagsource", "-tagFile"));
        }
    }

    private Properties notes() {
        return UDFContext.getUDFContext().getUDFProperties(getClass());
    }

    @Override
    public void setUDFContextSignature(String signature) {
        this.signature = signature;
    }

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public InputFormat getInputFormat() {
        return new PigTextInputFormat();
    }

    @Override
    public ResourceSchema getSchema(String location, Job job) throws IOException {
        if (options.contains("-noschema")) return schema;
        schema = new JsonMetadata().getSchema(location, job, options.contains("-schema"));
        if (schema == null) return null;
        if (isTagged()) {
            String name = options.contains("-tagFile") ? "INPUT_FILE_NAME" : "INPUT_FILE_PATH";
            List<ResourceFieldSchema> fields = new ArrayList<>(Arrays.asList(schema.getFields()));
            fields.add(0, new ResourceFieldSchema().setName(name).setType(DataType.CHARARRAY));
            schema.setFields(fields.toArray(new ResourceFieldSchema[0]));
        }
        notes().setProperty(signature + ".schema", ObjectSerializer.serialize(schema));
        return schema;
    }

    private boolean isTagged() {
        return options.contains("-tagFile") || options.contains("-tagPath");
    }

    @Override
    public ResourceStatistics getStatistics(String location, Job job) throws IOException {
        return null;
    }

    @Override
    public String[] getPartitionKeys(String location, Job job) throws IOException {
        return null;
    }

    @Override
    public void setPartitionFilter(Expression filter) throws IOException {}

    @Override
    public List<OperatorSet> getFeatures() {
        return Collections.singletonList(OperatorSet.PROJECTION);
    }

    @Override
    public RequiredFieldResponse pushProjection(RequiredFieldList required) throws FrontendException {
        if (required == null || required.getFields() == null) return new RequiredFieldResponse(false);
        int[] indexes = required.getFields().stream().mapToInt(RequiredField::getIndex).toArray();
        mRequiredColumns = new boolean[Arrays.stream(indexes).max().orElse(-1) + 1];
        Arrays.stream(indexes).filter(index -> index >= 0).forEach(index -> mRequiredColumns[index] = true);
        try {
            // Subclasses with a getNext of their own look for the columns under this very key.
            notes().setProperty(String.valueOf(signature), ObjectSerializer.serialize(mRequiredColumns));
        } catch (IOException e) {
            throw new FrontendException(e);
        }
        return new RequiredFieldResponse(true);
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        in = reader;
        if (!isTagged()) return;
        Path file = ((FileSplit) split.getWrappedSplit()).getPath();
        tag = options.contains("-tagFile") ? file.getName() : file.toString();
    }

    /** Fetches what planning learned. Subclasses often skip prepareToRead, so getNext calls this. */
    private void restore() throws IOException {
        restored = true;
        if (caster == null) caster = getLoadCaster();
        if (signature == null) return;
        mRequiredColumns = (boolean[]) ObjectSerializer.deserialize(notes().getProperty(signature));
        String saved = notes().getProperty(signature + ".schema");
        if (schema == null) schema = (ResourceSchema) ObjectSerializer.deserialize(saved);
    }

    private boolean isWanted(int column) {
        return mRequiredColumns == null || column < mRequiredColumns.length && mRequiredColumns[column];
    }

    @Override
    public Tuple getNext() throws IOException {
        if (!restored) restore();
        Text line;
        try {
            if (!in.nextKeyValue()) return null;
            line = (Text) in.getCurrentValue();
        } catch (InterruptedException e) {
            throw new IOException("interrupted while reading", e);
        }
        List<Object> fields = new ArrayList<>();
        int column = 0;
        if (tag != null && isWanted(column++)) fields.add(new DataByteArray(tag));
        byte[] bytes = line.getBytes();
        for (int start = 0, at = 0, end = line.getLength(); at <= end; at++) {
            if (at < end && bytes[at] != delimiter) continue;
            if (isWanted(column++)) fields.add(readField(bytes, start, at));
            start = at + 1;
        }
        boolean typed = schema != null && !options.contains("-noschema");
        return TupleFactory.getInstance().newTupleNoCopy(typed ? cast(fields) : fields);
    }

    protected DataByteArray readField(byte[] bytes, int start, int end) {
        return end > start ? new DataByteArray(bytes, start, end) : null;
    }

    /** Also pads or cuts the row to the schema's width. */
    private List<Object> cast(List<Object> fields) throws IOException {
        List<Object> row = new ArrayList<>();
        int column = 0;
        for (ResourceFieldSchema field : schema.getFields()) {
            if (!isWanted(column++)) continue;
            DataByteArray raw = row.size() < fields.size() ? (DataByteArray) fields.get(row.size()) : null;
            row.add(raw == null ? null : CastUtils.convertToType(caster, raw.get(), field, field.getType()));
        }
        return row;
    }

    @Override
    public String relToAbsPathForStoreLocation(String location, Path workingFolder) throws IOException {
        return getAbsolutePath(location, workingFolder);
    }

    @Override
    public void setStoreFuncUDFContextSignature(String signature) {}

    @Override
    public void setStoreLocation(String location, Job job) throws IOException {
        Configuration conf = job.getConfiguration();
        Path folder = new Path(location);
        conf.set("mapreduce.output.textoutputformat.separator", "");
        FileOutputFormat.setOutputPath(job, folder);
        Class<? extends CompressionCodec> codec = null;
        if (conf.getBoolean("output.compression.enabled", false)) {
            codec = conf.getClass("output.compression.codec", GzipCodec.class, CompressionCodec.class);
        } else if (folder.getName().matches(".*\\.(gz|bz2?)")) {
            codec = folder.getName().endsWith(".gz") ? GzipCodec.class : BZip2Codec.class;
        }
        FileOutputFormat.setCompressOutput(job, codec != null);
        if (codec != null) FileOutputFormat.setOutputCompressorClass(job, codec);
    }

    @Override
    public boolean shouldOverwrite() {
        int at = options.indexOf("-overwrite");
        return at >= 0 && at + 1 < options.size() && Boolean.parseBoolean(options.get(at + 1));
    }

    @Override
    public void checkSchema(ResourceSchema schema) throws IOException {}

    @Override
    public OutputFormat getOutputFormat() {
        return new PigTextOutputFormat(delimiter);
    }

    @Override
    public void prepareToWrite(RecordWriter writer) {
        this.writer = writer;
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        try {
            writer.write(null, row);
        } catch (InterruptedException e) {
            throw new IOException("interrupted while writing", e);
        }
    }

    @Override
    public void storeSchema(ResourceSchema schema, String location, Job job) throws IOException {
        if (!options.contains("-schema")) return;
        JsonMetadata metadata = new JsonMetadata();
        metadata.setFieldDel(delimiter);
        metadata.storeSchema(schema, location, job);
    }

    @Override
    public void storeStatistics(ResourceStatistics statistics, String location, Job job) throws IOException {}

    @Override
    public void cleanupOnFailure(String location, Job job) throws IOException {
        StoreFunc.cleanupOnFailureImpl(location, job);
    }

    @Override
    public Boolean supportsParallelWriteToStoreLocation() {
        return true;
    }
}
