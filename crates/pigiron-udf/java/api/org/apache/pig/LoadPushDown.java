package org.apache.pig;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** A loader that can leave out the columns a script does not use. */
public interface LoadPushDown {
    /** The work that a loader can take over. */
    enum OperatorSet {
        PROJECTION
    }

    List<OperatorSet> getFeatures();

    RequiredFieldResponse pushProjection(RequiredFieldList required) throws FrontendException;

    /** A column that is used and, for a map, which of its keys. */
    @SuppressWarnings("serial")
    class RequiredField implements Serializable {
        private static final long serialVersionUID = 1;

        private String alias;
        private int index;
        private List<RequiredField> subFields;
        private byte type;

        public RequiredField() {}

        public RequiredField(String alias, int index, List<RequiredField> subFields, byte type) {
            this.alias = alias;
            this.index = index;
            this.subFields = subFields;
            this.type = type;
        }

        public String getAlias() {
            return alias;
        }

        public void setAlias(String alias) {
            this.alias = alias;
        }

        public int getIndex() {
            return index;
        }

        public void setIndex(int index) {
            this.index = index;
        }

        public List<RequiredField> getSubFields() {
            return subFields;
        }

        public void setSubFields(List<RequiredField> subFields) {
            this.subFields = subFields;
        }

        public byte getType() {
            return type;
        }

        public void setType(byte type) {
            this.type = type;
        }

        @Override
        public String toString() {
            return index < 0 ? alias : String.valueOf(index);
        }
    }

    /** The columns that are used. */
    @SuppressWarnings("serial")
    class RequiredFieldList implements Serializable {
        private static final long serialVersionUID = 1;

        private final List<RequiredField> fields;

        public RequiredFieldList() {
            this(new ArrayList<>());
        }

        public RequiredFieldList(List<RequiredField> fields) {
            this.fields = fields;
        }

        public List<RequiredField> getFields() {
            return fields;
        }

        public void add(RequiredField field) {
            fields.add(field);
        }

        @Override
        public String toString() {
            return String.valueOf(fields);
        }
    }

    /** Whether the loader will give only those columns. */
    class RequiredFieldResponse {
        private boolean accepted;

        public RequiredFieldResponse(boolean accepted) {
            this.accepted = accepted;
        }

        public boolean getRequiredFieldResponse() {
            return accepted;
        }

        public void setRequiredFieldResponse(boolean accepted) {
            this.accepted = accepted;
        }
    }
}
