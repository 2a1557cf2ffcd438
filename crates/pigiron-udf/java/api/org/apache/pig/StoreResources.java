package org.apache.pig;

import java.util.List;

/** A storer that needs side files. */
public interface StoreResources {
    List<String> getCacheFiles();

    List<String> getShipFiles();
}
