package pigiron.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.PathFilter;

/** Finds the files that a LOAD's location names. */
public final class Locations {
    /** Leaves out markers, logs and schemas, whose names start with an underscore or a dot. */
    public static final PathFilter VISIBLE =
            path -> !path.getName().startsWith("_") && !path.getName().startsWith(".");

    private Locations() {}

    /** Cuts a list at the commas that are outside a glob's braces. */
    public static String[] split(String list) {
        List<String> items = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (int i = 0; i < list.length(); i++) {
            char c = list.charAt(i);
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
            if (c == ',' && depth <= 0) {
                items.add(list.substring(start, i));
                start = i + 1;
            }
        }
        items.add(list.substring(start));
        return items.toArray(new String[0]);
    }

    /** Replaces each folder by the files under it, at any depth, that the filter accepts. */
    public static List<FileStatus> filesUnder(List<FileStatus> roots, PathFilter filter, Configuration conf)
            throws IOException {
        List<FileStatus> files = new ArrayList<>();
        for (FileStatus root : roots) {
            if (root.isDirectory()) {
                FileStatus[] children = root.getPath().getFileSystem(conf).listStatus(root.getPath(), filter);
                files.addAll(filesUnder(Arrays.asList(children), filter, conf));
            } else {
                files.add(root);
            }
        }
        return files;
    }
}
