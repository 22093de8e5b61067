package cepbench.flink;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** The frames of docs/native.md, over standard input and output. Any thread may write. */
final class Pipe {
    private static final int REPLY = 0;
    private static final int EMIT = 1;
    private static final int BUFFER_BYTES = 1 << 16;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** In the order of their numbers, from 1. */
    enum Call { DESCRIBE, OPEN, ADD_QUERY, START, REMOVE_QUERY, PUSH, FINISH, STATISTICS }

    record Frame(Call call, byte[] payload) {
        JsonNode json() throws IOException {
            return JSON.readTree(payload);
        }
    }

    private final DataInputStream input = new DataInputStream(
            new BufferedInputStream(new FileInputStream(FileDescriptor.in), BUFFER_BYTES));
    private final DataOutputStream output = new DataOutputStream(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), BUFFER_BYTES));

    /** Returns the next frame, or null once the host has closed the pipe. */
    Frame read() throws IOException {
        int kind;
        try {
            kind = Integer.reverseBytes(input.readInt());
        } catch (EOFException end) {
            return null;
        }
        if (kind < 1 || kind > Call.values().length) {
            throw new IOException(kind + " is no kind of frame; start this with `cepbench run -e exec:PROGRAM`");
        }
        byte[] payload = new byte[Integer.reverseBytes(input.readInt())];
        input.readFully(payload);
        return new Frame(Call.values()[kind - 1], payload);
    }

    synchronized void reply(Object value) throws IOException {
        write(REPLY, ByteBuffer.wrap(JSON.writeValueAsBytes(value)));
        flush();
    }

    /** Queues results until the next flush or reply. */
    synchronized void emit(ByteBuffer tables) throws IOException {
        write(EMIT, tables);
    }

    synchronized void flush() throws IOException {
        output.flush();
    }

    private void write(int kind, ByteBuffer payload) throws IOException {
        output.writeInt(Integer.reverseBytes(kind));
        output.writeInt(Integer.reverseBytes(payload.limit()));
        output.write(payload.array(), 0, payload.limit());
    }
}
