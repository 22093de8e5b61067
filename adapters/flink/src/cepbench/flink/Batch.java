package cepbench.flink;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads the bytes of `engine.push` as events, in arrival order. */
final class Batch {
    private static final int HEADER_BYTES = 24;
    private static final int TABLE_HEADER_BYTES = 16;

    private final ByteBuffer bytes;
    private final Table[] tables;
    private final long firstId;
    private final int events;
    private int place;

    Batch(byte[] payload) {
        bytes = ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN);
        firstId = bytes.getLong(0);
        events = bytes.getInt(16);
        tables = new Table[bytes.getInt(20)];
        int at = HEADER_BYTES + padded(4 * events);
        for (int table = 0; table < tables.length; table++) {
            tables[table] = new Table(at);
            at += bytes.getInt(at + 12);
        }
    }

    static int padded(int size) {
        return (size + 7) & ~7;
    }

    static int bitmapBytes(int rows) {
        return (rows + 63) / 64 * 8;
    }

    /** Returns, for each run of this many events, a time that no event after the run is below. */
    long[] watermarksNs(int runLength) {
        long[] watermarksNs = new long[Math.max(1, (events + runLength - 1) / runLength)];
        Arrays.fill(watermarksNs, bytes.getLong(8));
        for (Table table : tables) {
            for (int row = 0; row < table.rows; row++) {
                int run = (int) (bytes.getLong(table.timesAt + 8 * (table.rows + row)) - firstId) / runLength;
                if (run > 0) {
                    watermarksNs[run - 1] = Math.min(watermarksNs[run - 1], bytes.getLong(table.timesAt + 8 * row));
                }
            }
        }
        for (int run = watermarksNs.length - 2; run >= 0; run--) {
            watermarksNs[run] = Math.min(watermarksNs[run], watermarksNs[run + 1]);
        }
        return watermarksNs;
    }

    boolean hasNext() {
        return place < events;
    }

    Event next() {
        Event event = tables[bytes.getInt(HEADER_BYTES + 4 * place)].next(firstId + place);
        place++;
        return event;
    }

    private final class Table {
        private final int stream;
        private final int rows;
        private final int timesAt;
        private final Column[] columns;
        private int row;

        Table(int start) {
            stream = bytes.getInt(start);
            timesAt = start + TABLE_HEADER_BYTES;
            columns = new Column[bytes.getInt(start + 8)];
            rows = bytes.getInt(start + 4);
            int at = timesAt + 16 * rows;
            for (int column = 0; column < columns.length; column++) {
                columns[column] = new Column(at, rows);
                at = columns[column].end;
            }
        }

        Event next(long id) {
            Object[] values = new Object[columns.length];
            for (int column = 0; column < columns.length; column++) {
                values[column] = columns[column].value(row);
            }
            Event event = new Event(stream, bytes.getLong(timesAt + 8 * row), id, values);
            row++;
            return event;
        }
    }

    private final class Column {
        private final ValueType type;
        private final boolean hasBitmap;
        private final int bitmapAt;
        private final int valuesAt;
        private final int textAt;
        private final int end;

        Column(int start, int rows) {
            type = ValueType.values()[bytes.getInt(start)];
            hasBitmap = bytes.getInt(start + 4) != 0;
            bitmapAt = start + 8;
            valuesAt = bitmapAt + (hasBitmap ? bitmapBytes(rows) : 0);
            textAt = valuesAt + padded(4 * (rows + 1));
            end = switch (type) {
                case INT, FLOAT -> valuesAt + 8 * rows;
                case BOOLEAN -> valuesAt + padded(rows);
                case TEXT -> textAt + padded(bytes.getInt(valuesAt + 4 * rows));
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
