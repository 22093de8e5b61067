package cepbench.kit;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Gives a short text that was seen lately the same {@link String} again. Keys and categories repeat, and a
 * new string for each would take half of an event's memory.
 */
final class RecentTexts {
    private static final int SLOT_BITS = 12;
    /** The text and its length fit into two longs. */
    private static final int MOST_BYTES = 15;
    private static final long ODD_MIXER = 0x9E3779B97F4A7C15L;

    private final long[] keys = new long[2 << SLOT_BITS];
    private final String[] texts = new String[1 << SLOT_BITS];

    /** The buffer must be little-endian. */
    String read(ByteBuffer bytes, int from, int length) {
        if (length > MOST_BYTES || from > bytes.limit() - 2 * Long.BYTES) {
            return decode(bytes, from, length);
        }
        long head = firstBytes(bytes.getLong(from), length);
        long tail = firstBytes(bytes.getLong(from + Long.BYTES), length - Long.BYTES) | (long) length << 56;
        int slot = (int) ((head * ODD_MIXER + tail) * ODD_MIXER >>> Long.SIZE - SLOT_BITS);
        if (texts[slot] == null || keys[2 * slot] != head || keys[2 * slot + 1] != tail) {
            keys[2 * slot] = head;
            keys[2 * slot + 1] = tail;
            texts[slot] = decode(bytes, from, length);
        }
        return texts[slot];
    }

    private static long firstBytes(long word, int count) {
        if (count >= Long.BYTES) {
            return word;
        }
        return word & (1L << Byte.SIZE * Math.max(count, 0)) - 1;
    }

    private static String decode(ByteBuffer bytes, int from, int length) {
        return new String(bytes.array(), from, length, StandardCharsets.UTF_8);
    }
}
