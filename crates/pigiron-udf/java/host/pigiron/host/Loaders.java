package pigiron.host;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Constructor;
import java.util.List;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.ResourceSchema;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** What a LoadFunc is asked before any row is read: its schema, and then its splits. */
final class Loaders {
    private Loaders() {}

    static Message bind(Message request) throws Exception {
        Environment environment = new Environment(request);
        Class<?> type = Classes.find(request);
        if (type == null) {
            return Classes.absent();
        }
        Message recipe = request.part("recipe").with("class", type.getName());
        LoadFunc loader = make(recipe);
        String location = loader.relativeToAbsolutePath(request.text("location"), folder(request));
        if (request.is("only_locates")) {
            return new Message().with("location", location);
        }
        ResourceSchema own = loader instanceof LoadMetadata
                ? ((LoadMetadata) loader).getSchema(location, Job.getInstance(environment.conf))
                : null;
        return new Message()
                .with("recipe", recipe.with("location", location).values)
                .with("schema", own == null ? null : Fields.of(Schema.getPigSchema(own)))
                .with("files", Functions.sideFiles(loader.getCacheFiles(), loader.getShipFiles()))
                .with("context", environment.saved());
    }

    static Path folder(Message request) {
        return new Path("file", "", request.text("folder"));
    }

    static LoadFunc make(Message recipe) throws Exception {
        LoadFunc loader = Classes.make(recipe, LoadFunc.class);
        loader.setUDFContextSignature(recipe.text("signature"));
        return loader;
    }

    /** The reply's columns are each split's size, and the split itself as bytes. */
    static Message splits(Message request) throws Exception {
        Environment environment = new Environment(request);
        Message recipe = request.part("recipe");
        LoadFunc loader = make(recipe);
        boolean isProjected = project(loader, Fields.schema(request.get("schema")), request.list("fields"));
        Job job = Job.getInstance(environment.conf);
        loader.setLocation(recipe.text("location"), job);
        InputFormat<?, ?> format = loader.getInputFormat();
        ColumnWriter sizes = new ColumnWriter();
        ColumnWriter splits = new ColumnWriter();
        for (InputSplit split : format.getSplits(job)) {
            sizes.add(split.getLength());
            splits.add(encoded(split));
        }
        return new Message()
                .with("is_projected", isProjected)
                .with("context", environment.savedWith(job.getConfiguration()))
                .with(sizes)
                .with(splits);
    }

    /** Whether the loader agrees to give only these fields. */
    private static boolean project(LoadFunc loader, Schema schema, List<Integer> fields) throws Exception {
        if (!(loader instanceof LoadPushDown) || schema == null || fields.isEmpty()) {
            return false;
        }
        LoadPushDown pushDown = (LoadPushDown) loader;
        List<LoadPushDown.OperatorSet> features = pushDown.getFeatures();
        if (fields.size() == schema.size() || features == null
                || !features.contains(LoadPushDown.OperatorSet.PROJECTION)) {
            return false;
        }
        LoadPushDown.RequiredFieldList required = new LoadPushDown.RequiredFieldList();
        for (int index : fields) {
            FieldSchema field = schema.getField(index);
            required.add(new LoadPushDown.RequiredField(field.alias, index, null, field.type));
        }
        LoadPushDown.RequiredFieldResponse response = pushDown.pushProjection(required);
        return response != null && response.getRequiredFieldResponse();
    }

    private static byte[] encoded(InputSplit split) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(split instanceof Writable ? split.getClass().getName() : split);
            if (split instanceof Writable) {
                ((Writable) split).write(out);
            }
        }
        return bytes.toByteArray();
    }

    static InputSplit decoded(byte[] bytes, Configuration conf) throws Exception {
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes));
        Object first = in.readObject();
        if (first instanceof InputSplit) {
            return (InputSplit) first;
        }
        Constructor<?> constructor = Classes.named((String) first).getDeclaredConstructor();
        constructor.setAccessible(true);
        Object split = constructor.newInstance();
        if (split instanceof Configurable) {
            ((Configurable) split).setConf(conf);
        }
        ((Writable) split).readFields(new DataInputStream(in));
        return (InputSplit) split;
    }
}
