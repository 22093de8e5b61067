package cepbench.flink;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Gathers one query's results, and sends them as the bytes of `host.emit`. */
final class ResultTable {
    /** Well below the 16 MiB of one `emit`, and small enough that results die young. */
    private static final int FULL_BYTES = 1 << 18;
    private static final int MOST_UTF8_BYTES_PER_CHAR = 3;

    private final Pipe pipe;
    private final int query;
    private final ValueType[] columns;
    private final List<Result> rows = new ArrayList<>();
    /** At least what the rows take, bitmaps included. */
    private int rowBytes;
    private boolean isMuted;

    ResultTable(Pipe pipe, int query, ValueType[] columns) {
        this.pipe = pipe;
        this.query = query;
        this.columns = columns;
    }

    synchronized void mute() {
        isMuted = true;
    }

    synchronized void add(Result result) throws IOException {
        rows.add(result);
        rowBytes += 24 + 9 * columns.length;
        for (Object value : result.values()) {
            if (value instanceof String text) {
                rowBytes += MOST_UTF8_BYTES_PER_CHAR * text.length();
            }
        }
        if (rowBytes >= FULL_BYTES) {
            send();
        }
    }

    synchronized void send() throws IOException {
        if (!rows.isEmpty() && !isMuted) {
            pipe.emit(encode());
        }
        rows.clear();
        rowBytes = 0;
    }

    private ByteBuffer encode() {
        ByteBuffer bytes = ByteBuffer.allocate(16 + 40 * columns.length + rowBytes).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(query).putInt(rows.size()).putInt(columns.length).putInt(0);
        rows.forEach(row -> bytes.putLong(row.timeNs()));
        rows.forEach(row -> bytes.putLong(row.trigger()));
        rows.forEach(row -> bytes.putLong(row.target()));
        for (int column = 0; column < columns.length; column++) {
            encodeColumn(column, bytes);
        }
        return bytes.putInt(12, bytes.position()).flip();
    }

    private void encodeColumn(int column, ByteBuffer bytes) {
        ValueType type = columns[column];
        bytes.putInt(type.ordinal()).putInt(1);
        int bitmapAt = bytes.position();
        int valuesAt = bitmapAt + Batch.bitmapBytes(rows.size());
        int textAt = valuesAt + Batch.padded(4 * (rows.size() + 1));
        bytes.position(type == ValueType.TEXT ? textAt : valuesAt);
        for (int row = 0; row < rows.size(); row++) {
            Object value = rows.get(row).values()[column];
            if (value != null) {
                bytes.array()[bitmapAt + row / 8] |= (byte) (1 << row % 8);
            }
            switch (type) {
                case INT -> bytes.putLong(value == null ? 0 : (Long) value);
                case FLOAT -> bytes.putDouble(value == null ? 0 : (Double) value);
                case BOOLEAN -> bytes.put((byte) (Boolean.TRUE.equals(value) ? 1 : 0));
                default -> {
                    if (value != null) {
                        bytes.put(((String) value).getBytes(StandardCharsets.UTF_8));
                    }
                    bytes.putInt(valuesAt + 4 * (row + 1), bytes.position() - textAt);
                }
            }
        }
        bytes.position(Batch.padded(bytes.position()));
    }
}
