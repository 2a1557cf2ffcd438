package org.apache.hadoop.mapreduce.lib.input;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.util.LineReader;

/** Reads a split's lines: those that begin after its first byte and no later than the next split's. */
public class LineRecordReader extends RecordReader<LongWritable, Text> {
    public static final String MAX_LINE_LENGTH = "mapreduce.input.linerecordreader.line.maxlength";

    private final byte[] delimiter;
    private final LongWritable offset = new LongWritable();
    private final Text line = new Text();
    private LineReader lines;
    private int longestLine;
    private long start;
    private long position;
    private long end;
    private boolean exhausted;

    public LineRecordReader() {
        this(null);
    }

    public LineRecordReader(byte[] delimiter) {
        this.delimiter = delimiter;
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext task) throws IOException {
        FileSplit range = (FileSplit) split;
        Configuration conf = task.getConfiguration();
        CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(range.getPath());
        longestLine = conf.getInt(MAX_LINE_LENGTH, Integer.MAX_VALUE);
        start = range.getStart();
        end = codec == null ? start + range.getLength() : Long.MAX_VALUE;
        // A compressed file cannot be entered in the middle, so its first split reads all of it.
        exhausted = range.getLength() == 0 || codec != null && start > 0;
        if (exhausted) return;
        // Backing up finds a delimiter that straddles the start.
        position = Math.max(0, start - (delimiter == null ? 0 : Math.max(0, delimiter.length - 1)));
        FSDataInputStream file = range.getPath().getFileSystem(conf).open(range.getPath());
        try {
            file.seek(position);
            lines = new LineReader(codec == null ? file : codec.createInputStream(file), delimiter);
        } catch (IOException e) {
            file.close();
            throw new IOException("cannot read " + range.getPath() + ": " + e.getMessage(), e);
        }
        if (start > 0) position += lines.readLine(line, 0);
    }

    @Override
    public boolean nextKeyValue() throws IOException {
        while (!exhausted && position <= end) {
            int consumed = lines.readLine(line, longestLine);
            if (consumed == 0) break;
            if (position == 0) dropByteOrderMark();
            offset.set(position);
            position += consumed;
            if (consumed < longestLine) return true;
        }
        exhausted = true;
        return false;
    }

    private void dropByteOrderMark() {
        if (line.find("\ufeff") == 0) line.set(line.getBytes(), 3, line.getLength() - 3);
    }

    @Override
    public LongWritable getCurrentKey() {
        return exhausted ? null : offset;
    }

    @Override
    public Text getCurrentValue() {
        return exhausted ? null : line;
    }

    @Override
    public float getProgress() throws IOException {
        return exhausted ? 1 : Math.min(1, (position - start) / (float) (end - start));
    }

    @Override
    public void close() throws IOException {
        if (lines != null) lines.close();
    }
}
