package org.apache.pig;

/** Converts between values and bytes both ways. */
public interface LoadStoreCaster extends LoadCaster, StoreCaster {}
