package cepbench.kit;

/** The sizes that batches and results share. The contract's engine.wit gives the layouts. */
final class Layout {
    static final int TABLE_HEADER_BYTES = 16;
    static final int COLUMN_HEADER_BYTES = 8;

    private Layout() { }

    static int padded(int bytes) {
        return (bytes + 7) & ~7;
    }

    static int bitmapBytes(int rows) {
        return (rows + 63) / 64 * 8;
    }
}
