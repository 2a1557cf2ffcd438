package org.apache.hadoop.fs;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Progressable;

/** Files by path. The only file system here is the local one. */
public abstract class FileSystem implements Closeable {
    protected FileSystem() {}

    /** The local files, whatever default a cluster's leftover settings name. */
    public static FileSystem get(Configuration conf) throws IOException {
        return getLocal(conf);
    }

    public static FileSystem get(URI uri, Configuration conf) throws IOException {
        LocalFileSystem.requireLocal(uri);
        return getLocal(conf);
    }

    public static LocalFileSystem getLocal(Configuration conf) throws IOException {
        return new LocalFileSystem();
    }

    public abstract URI getUri();

    public abstract Path getWorkingDirectory();

    public abstract FileStatus getFileStatus(Path path) throws IOException;

    public abstract FileStatus[] listStatus(Path path) throws IOException;

    public abstract FSDataInputStream open(Path path, int bufferSize) throws IOException;

    public abstract FSDataOutputStream create(Path path, boolean overwrite) throws IOException;

    public abstract boolean mkdirs(Path path) throws IOException;

    public abstract boolean rename(Path from, Path to) throws IOException;

    public abstract boolean delete(Path path, boolean recursive) throws IOException;

    public boolean delete(Path path) throws IOException {
        return delete(path, true);
    }

    public Path makeQualified(Path path) {
        return path.makeQualified(this);
    }

    public FSDataInputStream open(Path path) throws IOException {
        return open(path, 8192);
    }

    public FSDataOutputStream create(Path path) throws IOException {
        return create(path, true);
    }

    public FSDataOutputStream create(Path path, Progressable progress) throws IOException {
        return create(path, true);
    }

    public FSDataOutputStream create(Path path, boolean overwrite, int bufferSize) throws IOException {
        return create(path, overwrite);
    }

    public boolean exists(Path path) throws IOException {
        try {
            return getFileStatus(path) != null;
        } catch (FileNotFoundException e) {
            return false;
        }
    }

    public boolean isFile(Path path) throws IOException {
        return exists(path) && getFileStatus(path).isFile();
    }

    public boolean isDirectory(Path path) throws IOException {
        return exists(path) && getFileStatus(path).isDirectory();
    }

    public FileStatus[] listStatus(Path path, PathFilter filter) throws IOException {
        return accepted(listStatus(path), filter);
    }

    /** The matches in order of name, or null when the path has no wildcard and does not exist. */
    public FileStatus[] globStatus(Path pattern) throws IOException {
        return Glob.matches(this, makeQualified(pattern));
    }

    public FileStatus[] globStatus(Path pattern, PathFilter filter) throws IOException {
        FileStatus[] matches = globStatus(pattern);
        return matches == null ? null : accepted(matches, filter);
    }

    private static FileStatus[] accepted(FileStatus[] files, PathFilter filter) {
        return Arrays.stream(files).filter(file -> filter.accept(file.getPath())).toArray(FileStatus[]::new);
    }

    @Override
    public void close() throws IOException {}
}
