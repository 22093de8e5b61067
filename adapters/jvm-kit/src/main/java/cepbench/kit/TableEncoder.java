package cepbench.kit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Writes one query's results as a table, in a buffer that it uses again for the next. */
final class TableEncoder {
    private static final int MOST_UTF8_BYTES_PER_CHAR = 3;

    private ByteBuffer bytes = ByteBuffer.allocate(0);

    /** At least the size of the table of these results. */
    static long mostBytes(List<Result> results) {
        int columns = results.get(0).query().columns().size();
        long most = Layout.TABLE_HEADER_BYTES + 40L * columns + results.size() * (24 + 9L * columns);
        for (Result result : results) {
            for (int column = 0; column < columns; column++) {
                if (result.values()[column] instanceof String text) {
                    most += (long) MOST_UTF8_BYTES_PER_CHAR * text.length();
                }
            }
        }
        return most;
    }

    ByteBuffer encode(List<Result> results, int mostBytes) {
        if (bytes.capacity() < mostBytes) {
            bytes = ByteBuffer.allocate(mostBytes).order(ByteOrder.LITTLE_ENDIAN);
        }
        Query query = results.get(0).query();
        bytes.clear().putInt(query.id()).putInt(results.size()).putInt(query.columns().size()).putInt(0);
        results.forEach(result -> bytes.putLong(result.timeNs()));
        results.forEach(result -> bytes.putLong(result.trigger()));
        results.forEach(result -> bytes.putLong(result.target()));
        for (int column = 0; column < query.columns().size(); column++) {
            encodeColumn(results, column, query.columns().get(column).type());
        }
        return bytes.putInt(12, bytes.position()).flip();
    }

    private void encodeColumn(List<Result> results, int column, Type type) {
        bytes.putInt(type.ordinal()).putInt(1);
        int bitmapAt = bytes.position();
        int valuesAt = bitmapAt + Layout.bitmapBytes(results.size());
        int textAt = valuesAt + Layout.padded(4 * (results.size() + 1));
        Arrays.fill(bytes.array(), bitmapAt, valuesAt, (byte) 0);
        if (type == Type.TEXT) {
            bytes.putInt(valuesAt, 0).position(textAt);
        } else {
            bytes.position(valuesAt);
        }
        for (int row = 0; row < results.size(); row++) {
            Object value = results.get(row).values()[column];
            if (value instanceof Double number && !Double.isFinite(number)) {
                value = null;
            }
            if (value != null) {
                bytes.array()[bitmapAt + row / 8] |= (byte) (1 << row % 8);
            }
            switch (type) {
                case INT -> bytes.putLong(value == null ? 0 : ((Number) value).longValue());
                case FLOAT -> bytes.putDouble(value == null ? 0 : ((Number) value).doubleValue());
                case BOOLEAN -> bytes.put((byte) (value != null && (Boolean) value ? 1 : 0));
                default -> {
                    if (value != null) {
                        bytes.put(((String) value).getBytes(StandardCharsets.UTF_8));
                    }
                    bytes.putInt(valuesAt + 4 * (row + 1), bytes.position() - textAt);
                }
            }
        }
        bytes.position(Layout.padded(bytes.position()));
    }
}
