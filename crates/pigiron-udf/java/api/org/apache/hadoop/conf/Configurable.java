package org.apache.hadoop.conf;

/** Something that is handed a configuration after it is made. */
public interface Configurable {
    void setConf(Configuration conf);

    Configuration getConf();
}
