package org.apache.pig;

import java.io.IOException;

/** A loader that can keep each key within one split. */
public interface CollectableLoadFunc {
    void ensureAllKeyInstancesInSameSplit() throws IOException;
}
