package org.apache.hadoop.fs;

/** What a listing says about one file or folder. */
public class FileStatus implements Comparable<FileStatus> {
    private final long length;
    private final boolean folder;
    private final long blockSize;
    private final long modified;
    private final Path path;

    public FileStatus(long length, boolean folder, int copies, long blockSize, long modified, Path path) {
        this.length = length;
        this.folder = folder;
        this.blockSize = blockSize;
        this.modified = modified;
        this.path = path;
    }

    public long getLen() {
        return length;
    }

    public boolean isFile() {
        return !folder;
    }

    public boolean isDirectory() {
        return folder;
    }

    public boolean isDir() {
        return folder;
    }

    public long getBlockSize() {
        return blockSize;
    }

    public long getModificationTime() {
        return modified;
    }

    public Path getPath() {
        return path;
    }

    @Override
    public int compareTo(FileStatus other) {
        return path.compareTo(other.path);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof FileStatus && path.equals(((FileStatus) other).path);
    }

    @Override
    public int hashCode() {
        return path.hashCode();
    }
}
