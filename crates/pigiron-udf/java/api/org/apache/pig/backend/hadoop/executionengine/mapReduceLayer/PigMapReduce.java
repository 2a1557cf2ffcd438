package org.apache.pig.backend.hadoop.executionengine.mapReduceLayer;

import org.apache.hadoop.conf.Configuration;
import org.apache.pig.impl.util.UDFContext;

/** Where older functions look for the job's settings. */
public class PigMapReduce {
    public static ThreadLocal<Configuration> sJobConfInternal = new ThreadLocal<Configuration>() {
        @Override
        public Configuration get() {
            return UDFContext.getUDFContext().getJobConf();
        }
    };
}
