package org.apache.hadoop.hbase;

/** The samples are compiled against this class, and then run without it. */
public class Region {}
