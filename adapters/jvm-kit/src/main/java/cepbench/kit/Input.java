package cepbench.kit;

import com.google.gson.JsonParser;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Reads the host's frames, each into the same buffer. */
final class Input {
    /** In the order of their numbers, from 1. */
    enum Call {
        DESCRIBE, OPEN, ADD_QUERY, START, REMOVE_QUERY, PUSH, FINISH, STATISTICS, SNAPSHOT, RESTORE, CHECKPOINT, FAIL
    }

    private final DataInputStream pipe =
            new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final RecentTexts texts = new RecentTexts();
    private byte[] payload = new byte[0];
    private int length;

    /** Reads a frame and gives its kind, or null once the host has closed the pipe. */
    Call next() throws IOException {
        int kind;
        try {
            kind = Integer.reverseBytes(pipe.readInt());
        } catch (EOFException end) {
            return null;
        }
        if (kind < 1 || kind > Call.values().length) {
            throw new IOException(kind + " is no kind of frame; this program is for cepbench to start");
        }
        length = Integer.reverseBytes(pipe.readInt());
        if (payload.length < length) {
            payload = new byte[length + length / 8];
        }
        pipe.readFully(payload, 0, length);
        return Call.values()[kind - 1];
    }

    Json json() {
        return new Json(JsonParser.parseString(new String(payload, 0, length, StandardCharsets.UTF_8)));
    }

    Batch batch() {
        return Batch.decode(ByteBuffer.wrap(payload, 0, length).order(ByteOrder.LITTLE_ENDIAN), texts);
    }
}
