package cepbench.kit;

import java.nio.ByteBuffer;

/**
 * The events of one {@code push}, in arrival order, and its watermark.
 *
 * @param timesNs the events' times again, since reading them here is much faster than visiting every event
 */
record Batch(Event[] events, long[] timesNs, long watermarkNs) {
    /** The end of the input, which releases every event. */
    static final Batch END = new Batch(new Event[0], new long[0], Long.MAX_VALUE);

    private static final int HEADER_BYTES = 24;
    private static final Type[] TYPES = Type.values();

    /** The batch keeps nothing of the buffer, which must be little-endian. */
    static Batch decode(ByteBuffer bytes, RecentTexts texts) {
        long firstId = bytes.getLong(0);
        int count = bytes.getInt(16);
        Batch batch = new Batch(new Event[count], new long[count], bytes.getLong(8));
        int tables = bytes.getInt(20);
        int at = HEADER_BYTES + Layout.padded(4 * count);
        for (int table = 0; table < tables; table++) {
            batch.decodeTable(bytes, at, firstId, texts);
            at += bytes.getInt(at + 12);
        }
        return batch;
    }

    /** Whether the events are in the order of their times, and the watermark has passed them all. */
    boolean isReady() {
        long previousNs = Long.MIN_VALUE;
        for (long timeNs : timesNs) {
            if (timeNs < previousNs) {
                return false;
            }
            previousNs = timeNs;
        }
        return previousNs <= watermarkNs;
    }

    private void decodeTable(ByteBuffer bytes, int start, long firstId, RecentTexts texts) {
        int stream = bytes.getInt(start);
        int rows = bytes.getInt(start + 4);
        Column[] columns = new Column[bytes.getInt(start + 8)];
        int timesAt = start + Layout.TABLE_HEADER_BYTES;
        int idsAt = timesAt + 8 * rows;
        int at = idsAt + 8 * rows;
        for (int place = 0; place < columns.length; place++) {
            columns[place] = new Column(bytes, at, rows);
            at = columns[place].end;
        }
        // Row by row, so that an event's objects lie together in memory.
        for (int row = 0; row < rows; row++) {
            Object[] values = new Object[columns.length + 2];
            for (int place = 0; place < columns.length; place++) {
                values[place] = columns[place].value(row, texts);
            }
            long timeNs = bytes.getLong(timesAt + 8 * row);
            long id = bytes.getLong(idsAt + 8 * row);
            values[columns.length] = timeNs;
            values[columns.length + 1] = id;
            events[(int) (id - firstId)] = new Event(stream, timeNs, id, values);
            timesNs[(int) (id - firstId)] = timeNs;
        }
    }

    private static final class Column {
        private final ByteBuffer bytes;
        private final Type type;
        private final boolean hasBitmap;
        private final int bitmapAt;
        private final int valuesAt;
        private final int textAt;
        private final int end;

        Column(ByteBuffer bytes, int start, int rows) {
            this.bytes = bytes;
            type = TYPES[bytes.getInt(start)];
            hasBitmap = bytes.getInt(start + 4) != 0;
            bitmapAt = start + Layout.COLUMN_HEADER_BYTES;
            valuesAt = bitmapAt + (hasBitmap ? Layout.bitmapBytes(rows) : 0);
            textAt = valuesAt + Layout.padded(4 * (rows + 1));
            end = switch (type) {
                case INT, FLOAT -> valuesAt + 8 * rows;
                case BOOLEAN -> valuesAt + Layout.padded(rows);
                case TEXT -> textAt + Layout.padded(bytes.getInt(valuesAt + 4 * rows));
            };
        }

        Object value(int row, RecentTexts texts) {
            if (hasBitmap && (bytes.get(bitmapAt + row / 8) >> (row % 8) & 1) == 0) {
                return null;
            }
            return switch (type) {
                case INT -> bytes.getLong(valuesAt + 8 * row);
                case FLOAT -> bytes.getDouble(valuesAt + 8 * row);
                case BOOLEAN -> bytes.get(valuesAt + row) != 0;
                case TEXT -> {
                    int from = bytes.getInt(valuesAt + 4 * row);
                    int to = bytes.getInt(valuesAt + 4 * row + 4);
                    yield texts.read(bytes, textAt + from, to - from);
                }
            };
        }
    }
}
