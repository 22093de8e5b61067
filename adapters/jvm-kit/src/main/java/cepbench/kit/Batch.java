package cepbench.kit;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The events of one {@code push}, in arrival order, and its watermark. */
record Batch(Event[] events, long watermarkNs) {
    private static final int HEADER_BYTES = 24;
    private static final Type[] TYPES = Type.values();

    /** The batch keeps nothing of the buffer, which must be little-endian. */
    static Batch decode(ByteBuffer bytes) {
        long firstId = bytes.getLong(0);
        Event[] events = new Event[bytes.getInt(16)];
        int tables = bytes.getInt(20);
        int at = HEADER_BYTES + Layout.padded(4 * events.length);
        for (int table = 0; table < tables; table++) {
            decodeTable(bytes, at, firstId, events);
            at += bytes.getInt(at + 12);
        }
        return new Batch(events, bytes.getLong(8));
    }

    private static void decodeTable(ByteBuffer bytes, int start, long firstId, Event[] events) {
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
                values[place] = columns[place].value(row);
            }
            long timeNs = bytes.getLong(timesAt + 8 * row);
            long id = bytes.getLong(idsAt + 8 * row);
            values[columns.length] = timeNs;
            values[columns.length + 1] = id;
            events[(int) (id - firstId)] = new Event(stream, timeNs, id, values);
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

        Object value(int row) {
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
                    yield new String(bytes.array(), textAt + from, to - from, StandardCharsets.UTF_8);
                }
            };
        }
    }
}
