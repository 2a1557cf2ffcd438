package org.apache.pig.tools.pigstats;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import pigiron.host.Message;

/** How one run of an embedded script went. */
public final class PigStats {
    private final Message run;
    private final List<OutputStats> outputs = new ArrayList<>();

    public PigStats(Message run) {
        this.run = run;
        run.parts("outputs").forEach(output -> outputs.add(new OutputStats(output)));
    }

    public boolean isSuccessful() {
        return outputs.stream().allMatch(OutputStats::isSuccessful);
    }

    /** As the command's exit code: 2 if every STORE failed, and 3 if some did. */
    public int getReturnCode() {
        return isSuccessful() ? 0 : outputs.stream().anyMatch(OutputStats::isSuccessful) ? 3 : 2;
    }

    public String getErrorMessage() {
        return getAllErrorMessages().isEmpty() ? null : getAllErrorMessages().get(0);
    }

    public List<String> getAllErrorMessages() {
        return outputs.stream().filter(output -> !output.isSuccessful()).map(OutputStats::error)
                .collect(Collectors.toList());
    }

    public long getDuration() {
        return run.count("millis");
    }

    /** Null unless the alias was stored. */
    public OutputStats result(String alias) {
        return outputs.stream().filter(output -> output.getAlias().equals(alias)).findFirst().orElse(null);
    }

    public List<OutputStats> getOutputStats() {
        return outputs;
    }

    public List<String> getOutputLocations() {
        return outputs.stream().map(OutputStats::getLocation).collect(Collectors.toList());
    }

    public List<String> getOutputNames() {
        return outputs.stream().map(OutputStats::getName).collect(Collectors.toList());
    }

    /** -1 unless something was stored there. */
    public long getNumberRecords(String location) {
        return outputs.stream().filter(output -> output.isAt(location))
                .mapToLong(OutputStats::getNumberRecords).findFirst().orElse(-1);
    }

    public long getNumberBytes(String location) {
        return outputs.stream().filter(output -> output.isAt(location))
                .mapToLong(OutputStats::getBytes).findFirst().orElse(-1);
    }

    public long getRecordWritten() {
        return outputs.stream().mapToLong(OutputStats::getNumberRecords).sum();
    }

    public long getBytesWritten() {
        return outputs.stream().mapToLong(OutputStats::getBytes).sum();
    }
}
