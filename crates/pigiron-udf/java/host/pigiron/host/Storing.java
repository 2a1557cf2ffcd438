package pigiron.host;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.StoreResources;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A STORE through a user's class as a whole: what comes before its tasks and after them. */
final class Storing extends Instance {
    private final StoreFuncInterface storer;
    private final Schema schema;
    private final String location;
    private final Job job;
    private final OutputCommitter committer;

    static Message bind(Message request) throws Exception {
        Environment environment = new Environment(request);
        Class<?> type = Classes.find(request);
        if (type == null) {
            return Classes.absent();
        }
        Message recipe = request.part("recipe").with("class", type.getName());
        StoreFuncInterface storer = make(recipe);
        String location =
                storer.relToAbsPathForStoreLocation(request.text("location"), Loaders.folder(request));
        if (request.is("only_locates")) {
            return new Message().with("location", location);
        }
        if (recipe.get("schema") != null) {
            storer.checkSchema(new ResourceSchema(Fields.schema(recipe.get("schema"))));
        }
        List<String> files = new ArrayList<>();
        if (storer instanceof StoreResources) {
            StoreResources resources = (StoreResources) storer;
            files = Functions.sideFiles(resources.getCacheFiles(), resources.getShipFiles());
        }
        // Before the trial below, of which the class must remember nothing.
        Message reply = new Message().with("context", environment.saved()).with("files", files);
        Job trial = Job.getInstance(environment.conf);
        storer.setStoreLocation(location, trial);
        Path folder = FileOutputFormat.getOutputPath(trial);
        boolean isLocal = folder != null && isLocal(folder.toUri(), environment)
                && folder.toUri().getPath().equals(new Path(location).toUri().getPath());
        return reply.with("recipe", recipe.with("location", location).with("is_staged", isLocal).values);
    }

    private static boolean isLocal(URI folder, Environment environment) {
        String scheme = folder.getScheme();
        return (scheme == null ? environment.conf.get("fs.defaultFS", "file:") : scheme).startsWith("file");
    }

    static StoreFuncInterface make(Message recipe) throws Exception {
        StoreFuncInterface storer = Classes.make(recipe, StoreFuncInterface.class);
        storer.setStoreFuncUDFContextSignature(recipe.text("signature"));
        return storer;
    }

    /** Local files go to a hidden folder that pigiron commits. */
    static String location(Message request) {
        String staging = request.text("staging");
        return staging == null ? request.part("recipe").text("location") : "file://" + staging;
    }

    Storing(Message request) throws Exception {
        super(request);
        storer = make(request.part("recipe"));
        schema = Fields.schema(request.part("recipe").get("schema"));
        location = location(request);
        job = Job.getInstance(environment.conf);
        storer.setStoreLocation(location, job);
        OutputFormat<?, ?> format = storer.getOutputFormat();
        if (request.get("staging") == null) {
            format.checkOutputSpecs(job);
        }
        TaskAttemptID id = new TaskAttemptID("local", 1, TaskType.MAP, 0, 0);
        committer = format.getOutputCommitter(new TaskAttemptContextImpl(job.getConfiguration(), id));
        if (committer != null) {
            committer.setupJob(job);
        }
    }

    /** Gives what the tasks need. */
    @Override
    Message serve(Message request) throws Exception {
        return new Message().with("context", environment.savedWith(job.getConfiguration()));
    }

    @Override
    void close(boolean completed) throws Exception {
        if (!completed) {
            if (committer != null) {
                committer.abortJob(job, JobStatus.State.FAILED);
            }
            storer.cleanupOnFailure(location, job);
            return;
        }
        if (committer != null) {
            committer.commitJob(job);
        }
        if (storer instanceof StoreMetadata && schema != null) {
            ((StoreMetadata) storer).storeSchema(new ResourceSchema(schema), location, job);
        }
        try {
            storer.cleanupOnSuccess(location, job);
        } catch (AbstractMethodError builtBeforePigHadIt) {
            return;
        }
    }
}
