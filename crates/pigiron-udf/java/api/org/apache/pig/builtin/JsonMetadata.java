package org.apache.pig.builtin;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.ResourceSchema;
import org.apache.pig.impl.logicalLayer.FrontendException;
import pigiron.api.Locations;

/** The .pig_schema and .pig_header files that lie beside data. */
public class JsonMetadata {
    private static final String SCHEMA_FILE = ".pig_schema";
    private static final String HEADER_FILE = ".pig_header";

    private byte fieldDelimiter = '\t';
    private byte recordDelimiter = '\n';

    public void setFieldDel(byte delimiter) {
        fieldDelimiter = delimiter;
    }

    public void setRecordDel(byte delimiter) {
        recordDelimiter = delimiter;
    }

    public ResourceSchema getSchema(String location, Job job) throws IOException {
        return getSchema(location, job, false);
    }

    /** The first schema found in a folder that the location names, or beside a file that it names. */
    public ResourceSchema getSchema(String location, Job job, boolean required) throws IOException {
        for (String item : Locations.split(location)) {
            FileSystem files = new Path(item).getFileSystem(job.getConfiguration());
            FileStatus[] matches = files.globStatus(new Path(item));
            for (FileStatus match : matches == null ? new FileStatus[0] : matches) {
                Path folder = match.isFile() ? match.getPath().getParent() : match.getPath();
                Path file = new Path(folder, SCHEMA_FILE);
                if (files.exists(file)) return read(files, file);
            }
        }
        if (required) throw new FrontendException("found no " + SCHEMA_FILE + " for " + location, 1131);
        return null;
    }

    private static ResourceSchema read(FileSystem files, Path file) throws IOException {
        byte[] json = new byte[(int) files.getFileStatus(file).getLen()];
        try (DataInputStream in = files.open(file)) {
            in.readFully(json);
            return SchemaJson.read(new String(json, StandardCharsets.UTF_8));
        } catch (RuntimeException e) {
            throw new FrontendException(file + " does not hold a valid schema", 1131, e);
        }
    }

    public void storeSchema(ResourceSchema schema, String location, Job job) throws IOException {
        StringJoiner header = new StringJoiner("" + (char) fieldDelimiter, "", "" + (char) recordDelimiter);
        String[] names = schema.fieldNames();
        for (int i = 0; i < names.length; i++) header.add(names[i] == null ? "$" + i : names[i]);
        write(new Path(location, SCHEMA_FILE), SchemaJson.write(schema), job);
        write(new Path(location, HEADER_FILE), header.toString(), job);
    }

    private static void write(Path file, String text, Job job) throws IOException {
        try (OutputStream out = file.getFileSystem(job.getConfiguration()).create(file)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
    }
}
