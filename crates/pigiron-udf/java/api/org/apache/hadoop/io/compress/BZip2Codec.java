package org.apache.hadoop.io.compress;

/** Lets storers that merely offer bzip2 link; using it says what is needed. */
public class BZip2Codec extends MissingCodec {
    public BZip2Codec() {
        super(".bz2");
    }
}
