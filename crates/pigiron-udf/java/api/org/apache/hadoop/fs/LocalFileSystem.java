package org.apache.hadoop.fs;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.Arrays;

/** The machine's own files. No checksum files are written. */
public class LocalFileSystem extends FileSystem {
    private static final long BLOCK_SIZE = 128L << 20;

    static void requireLocal(URI uri) throws IOException {
        if (uri.getScheme() == null || uri.getScheme().equalsIgnoreCase("file")) return;
        throw new IOException("cannot reach " + uri + ": without Hadoop, Java functions see only local files;"
                + " supply real Hadoop jars through PIG_CLASSPATH");
    }

    private File file(Path path) throws IOException {
        requireLocal(path.toUri());
        return pathToFile(path);
    }

    public File pathToFile(Path path) {
        return new File(makeQualified(path).toUri().getPath());
    }

    private static FileStatus status(File file) {
        Path path = new Path("file", null, file.getPath());
        return new FileStatus(file.length(), file.isDirectory(), 1, BLOCK_SIZE, file.lastModified(), path);
    }

    @Override
    public URI getUri() {
        return URI.create("file:///");
    }

    @Override
    public Path getWorkingDirectory() {
        return new Path("file", null, System.getProperty("user.dir"));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        File file = file(path);
        if (!file.exists()) throw new FileNotFoundException(path + " does not exist");
        return status(file);
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
        FileStatus own = getFileStatus(path);
        if (own.isFile()) return new FileStatus[] {own};
        File[] children = file(path).listFiles();
        if (children == null) throw new IOException("cannot list the folder " + path);
        return Arrays.stream(children).sorted().map(LocalFileSystem::status).toArray(FileStatus[]::new);
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        return new FSDataInputStream(new FileInputStream(file(path)), bufferSize);
    }

    @Override
    public FSDataOutputStream create(Path path, boolean overwrite) throws IOException {
        File file = file(path);
        if (!overwrite && file.exists()) throw new IOException(path + " already exists");
        if (path.getParent() != null) mkdirs(path.getParent());
        return new FSDataOutputStream(new FileOutputStream(file));
    }

    @Override
    public boolean mkdirs(Path path) throws IOException {
        File folder = file(path);
        // Tasks race to make the same folders, which File.mkdirs reports as a failure.
        if (!folder.isDirectory()) Files.createDirectories(folder.toPath());
        return true;
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        File target = file(to);
        return file(from).renameTo(target.isDirectory() ? new File(target, from.getName()) : target);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        return delete(file(path), recursive);
    }

    private static boolean delete(File file, boolean recursive) throws IOException {
        File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        for (File child : children == null ? new File[0] : children) {
            if (!recursive) throw new IOException("the folder " + file + " is not empty");
            delete(child, true);
        }
        return file.delete();
    }
}
