package org.apache.hadoop.fs;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/** The name of a file or folder: a URI whose path needs no escapes. */
public class Path implements Comparable<Path> {
    public static final String SEPARATOR = "/";
    public static final char SEPARATOR_CHAR = '/';
    private static final Pattern PARTS = Pattern.compile("(?s)(?:([^:/]+):)?(?://([^/]*))?(.*)");

    private final URI uri;

    public Path(URI uri) {
        this.uri = uri.normalize();
    }

    public Path(String text) {
        if (text == null || text.isEmpty()) throw new IllegalArgumentException("a path cannot be empty");
        Matcher parts = PARTS.matcher(text);
        parts.matches();
        uri = assemble(parts.group(1), parts.group(2), parts.group(3));
    }

    public Path(String scheme, String authority, String path) {
        uri = assemble(scheme, authority, path);
    }

    public Path(String parent, String child) {
        this(new Path(parent), new Path(child));
    }

    public Path(Path parent, String child) {
        this(parent, new Path(child));
    }

    public Path(String parent, Path child) {
        this(new Path(parent), child);
    }

    public Path(Path parent, Path child) {
        boolean standsAlone = child.uri.getScheme() != null || child.uri.getAuthority() != null;
        URI origin = standsAlone ? child.uri : parent.uri;
        boolean parentIsDot = parent.uri.toString().isEmpty();
        String folder = standsAlone || child.isAbsolute() || parentIsDot ? "" : parent.path() + "/";
        uri = assemble(origin.getScheme(), origin.getAuthority(), folder + child.path());
    }

    private static URI assemble(String scheme, String authority, String path) {
        String tidy = path.replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
        // Without the dot, a colon in the first name would be read as the end of a scheme.
        if (scheme == null && tidy.matches("(?s)[^/]*:.*")) tidy = "./" + tidy;
        try {
            return new URI(scheme, authority, tidy, null, null).normalize();
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("not a valid path: " + e.getMessage(), e);
        }
    }

    private String path() {
        String path = uri.getPath();
        return path.length() > 1 && path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    public URI toUri() {
        return uri;
    }

    public FileSystem getFileSystem(Configuration conf) throws IOException {
        return FileSystem.get(uri, conf);
    }

    public boolean isAbsolute() {
        return path().startsWith("/");
    }

    public String getName() {
        return path().substring(path().lastIndexOf('/') + 1);
    }

    public Path getParent() {
        if (path().isEmpty() || path().equals("/")) return null;
        int slash = path().lastIndexOf('/');
        String folder = slash < 0 ? "." : path().substring(0, slash + 1);
        return new Path(uri.getScheme(), uri.getAuthority(), folder);
    }

    public Path suffix(String suffix) {
        return new Path(uri.getScheme(), uri.getAuthority(), path() + suffix);
    }

    public Path makeQualified(FileSystem files) {
        return makeQualified(files.getUri(), files.getWorkingDirectory());
    }

    public Path makeQualified(URI fileSystem, Path workingFolder) {
        Path whole = isAbsolute() ? this : new Path(workingFolder, this);
        if (whole.uri.getScheme() != null) return whole;
        return new Path(fileSystem.getScheme(), fileSystem.getAuthority(), whole.path());
    }

    @Override
    public String toString() {
        return (uri.getScheme() == null ? "" : uri.getScheme() + ":")
                + (uri.getAuthority() == null ? "" : "//" + uri.getAuthority()) + path();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Path && uri.equals(((Path) other).uri);
    }

    @Override
    public int hashCode() {
        return uri.hashCode();
    }

    @Override
    public int compareTo(Path other) {
        return uri.compareTo(other.uri);
    }
}
