package org.apache.hadoop.mapreduce;

import java.util.Locale;

/** Names a task, as in task_local_0001_m_000002. */
public class TaskID extends ID {
    private static final String TYPE_LETTERS = "mrsct";

    private final JobID job;
    private final TaskType type;

    public TaskID(JobID job, TaskType type, int id) {
        super(id);
        this.job = job;
        this.type = type;
    }

    public JobID getJobID() {
        return job;
    }

    public TaskType getTaskType() {
        return type;
    }

    public boolean isMap() {
        return type == TaskType.MAP;
    }

    public static char getRepresentingCharacter(TaskType type) {
        return TYPE_LETTERS.charAt(type.ordinal());
    }

    public static TaskType getTaskType(char letter) {
        return TaskType.values()[TYPE_LETTERS.indexOf(letter)];
    }

    @Override
    public String toString() {
        String ofJob = job.toString().substring("job".length());
        return String.format(Locale.ROOT, "task%s_%c_%06d", ofJob, getRepresentingCharacter(type), id);
    }
}
