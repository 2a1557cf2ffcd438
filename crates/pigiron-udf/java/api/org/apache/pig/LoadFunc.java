package org.apache.pig;

import java.io.IOException;
import java.util.AbstractCollection;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import pigiron.api.Counters;
import pigiron.api.Locations;

/** The base of loaders. */
@SuppressWarnings("rawtypes")
public abstract class LoadFunc {
    public abstract void setLocation(String location, Job job) throws IOException;

    public abstract InputFormat getInputFormat() throws IOException;

    public abstract void prepareToRead(RecordReader reader, PigSplit split) throws IOException;

    /** Null at the end of the split. */
    public abstract Tuple getNext() throws IOException;

    public LoadCaster getLoadCaster() throws IOException {
        return new Utf8StorageConverter();
    }

    public void setUDFContextSignature(String signature) {}

    public List<String> getCacheFiles() {
        return null;
    }

    public List<String> getShipFiles() {
        return null;
    }

    public void warn(String message, Enum kind) {
        Counters.warning(kind);
    }

    public String relativeToAbsolutePath(String location, Path workingFolder) throws IOException {
        return getAbsolutePath(location, workingFolder);
    }

    /** Anchors each relative path of a list; absolute paths and anything with a scheme are kept. */
    public static String getAbsolutePath(String location, Path workingFolder) throws FrontendException {
        StringJoiner anchored = new StringJoiner(",");
        for (String item : getPathStrings(location)) {
            String path = item.trim();
            if (path.isEmpty()) throw new FrontendException("'" + location + "' lists an empty path");
            boolean absolute = path.matches("(?s)/.*|[A-Za-z][\\w+.-]*:.*");
            if (!absolute) path = new Path(workingFolder, new Path(null, null, path)).toString();
            // Loaders that open files themselves cut off "file://".
            anchored.add(path.replaceFirst("^file:/(?!/)", "file:///"));
        }
        return anchored.toString();
    }

    public static String[] getPathStrings(String list) {
        return Locations.split(list);
    }

    public static String join(AbstractCollection<String> items, String delimiter) {
        return String.join(delimiter, items);
    }
}
