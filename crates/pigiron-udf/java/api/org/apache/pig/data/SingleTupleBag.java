package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Collections;

/** A bag made with its one tuple. */
public class SingleTupleBag extends DefaultDataBag {
    private static final long serialVersionUID = 1;

    public SingleTupleBag(Tuple only) {
        super(new ArrayList<>(Collections.singletonList(only)));
    }
}
