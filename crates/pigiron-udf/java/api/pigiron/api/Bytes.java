package pigiron.api;

/** The order of byte strings: unsigned, with a prefix first. */
public final class Bytes {
    private Bytes() {}

    public static int compare(byte[] left, int leftLength, byte[] right, int rightLength) {
        for (int i = 0, shared = Math.min(leftLength, rightLength); i < shared; i++) {
            if (left[i] != right[i]) return (left[i] & 0xff) - (right[i] & 0xff);
        }
        return leftLength - rightLength;
    }
}
