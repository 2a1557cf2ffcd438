package org.apache.hadoop.mapreduce;

/** A numbered job, task or attempt, which is identified by its text. */
public abstract class ID {
    protected int id;

    public ID(int id) {
        this.id = id;
    }

    public int getId() {
        return id;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ID && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }
}
