package org.apache.pig;

/** The size of an input or output; null where unknown. */
public class ResourceStatistics {
    private Long bytes;
    private Long records;

    public Long getSizeInBytes() {
        return bytes;
    }

    public void setSizeInBytes(Long bytes) {
        this.bytes = bytes;
    }

    public Long getmBytes() {
        return bytes == null ? null : bytes >> 20;
    }

    public ResourceStatistics setmBytes(Long megabytes) {
        bytes = megabytes == null ? null : megabytes << 20;
        return this;
    }

    public Long getNumRecords() {
        return records;
    }

    public ResourceStatistics setNumRecords(Long records) {
        this.records = records;
        return this;
    }
}
