package pigiron.host;

import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.StoreFuncInterface;

/** Writes one part of an output through a user's class. */
final class Writing extends Instance {
    private final StoreFuncInterface storer;
    private final TaskAttemptContext task;
    private final OutputCommitter committer;
    private final RecordWriter<?, ?> records;

    Writing(Message request) throws Exception {
        super(request);
        TaskAttemptID id = environment.startTask(request.is("reduces"), request.number("task"));
        storer = Storing.make(request.part("recipe"));
        Job job = Job.getInstance(environment.conf);
        storer.setStoreLocation(Storing.location(request), job);
        task = new TaskAttemptContextImpl(job.getConfiguration(), id);
        OutputFormat<?, ?> format = storer.getOutputFormat();
        committer = format.getOutputCommitter(task);
        if (committer != null) {
            committer.setupTask(task);
        }
        records = format.getRecordWriter(task);
        storer.prepareToWrite(records);
    }

    @Override
    Message serve(Message request) throws Exception {
        boolean[] spread = request.spread();
        int rows = request.number("rows");
        for (row = 0; row < rows; row++) {
            storer.putNext(request.nextRow(spread));
        }
        return new Message();
    }

    @Override
    void close(boolean completed) throws Exception {
        if (records != null) {
            records.close(task);
        }
        if (committer != null && !completed) {
            committer.abortTask(task);
        } else if (committer != null && committer.needsTaskCommit(task)) {
            committer.commitTask(task);
        }
    }
}
