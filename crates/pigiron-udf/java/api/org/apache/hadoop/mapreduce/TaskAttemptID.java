package org.apache.hadoop.mapreduce;

/** Names one try at a task, as in attempt_local_0001_m_000002_0. */
public class TaskAttemptID extends ID {
    private final TaskID task;

    public TaskAttemptID() {
        this("", 0, TaskType.REDUCE, 0, 0);
    }

    public TaskAttemptID(TaskID task, int id) {
        super(id);
        this.task = task;
    }

    public TaskAttemptID(String tracker, int job, TaskType type, int task, int id) {
        this(new TaskID(new JobID(tracker, job), type, task), id);
    }

    public static TaskAttemptID forName(String text) {
        if (text == null) return null;
        if (!text.matches("attempt_[^_]*_\\d+_[mrsct]_\\d+_\\d+")) {
            throw new IllegalArgumentException("not the name of a task attempt: " + text);
        }
        String[] parts = text.split("_");
        return new TaskAttemptID(parts[1], Integer.parseInt(parts[2]), TaskID.getTaskType(parts[3].charAt(0)),
                Integer.parseInt(parts[4]), Integer.parseInt(parts[5]));
    }

    public TaskID getTaskID() {
        return task;
    }

    public JobID getJobID() {
        return task.getJobID();
    }

    public TaskType getTaskType() {
        return task.getTaskType();
    }

    @Override
    public String toString() {
        return "attempt" + task.toString().substring("task".length()) + "_" + id;
    }
}
