package cepbench.kit;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Writes frames to the host, in the order given, from a thread of its own. */
final class Output {
    private static final int REPLY = 0;
    private static final int EMIT = 1;
    private static final int MOST_EMIT_BYTES = 16 << 20;
    private static final Gson GSON = new GsonBuilder().serializeNulls().create();

    private final Stage stage = new Stage("output", 16);
    private final TableEncoder encoder = new TableEncoder();
    private final DataOutputStream pipe =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 18));

    long cpuNs() {
        return stage.cpuNs();
    }

    void reply(Object value) {
        if (Replay.SECONDS != null) {
            return;
        }
        stage.submit(() -> {
            write(REPLY, ByteBuffer.wrap(GSON.toJson(value).getBytes(StandardCharsets.UTF_8)));
            pipe.flush();
        });
    }

    void emit(Gathered results) {
        if (Replay.SECONDS != null) {
            Replay.RESULTS.add(results.size());
            return;
        }
        stage.submit(() -> {
            for (List<Result> table : results.byQuery()) {
                writeTable(table);
            }
            pipe.flush();
        });
    }

    private void writeTable(List<Result> results) throws IOException {
        long mostBytes = TableEncoder.mostBytes(results);
        if (mostBytes > MOST_EMIT_BYTES && results.size() > 1) {
            writeTable(results.subList(0, results.size() / 2));
            writeTable(results.subList(results.size() / 2, results.size()));
        } else {
            write(EMIT, encoder.encode(results, Math.toIntExact(mostBytes)));
        }
    }

    private void write(int kind, ByteBuffer payload) throws IOException {
        pipe.writeInt(Integer.reverseBytes(kind));
        pipe.writeInt(Integer.reverseBytes(payload.limit()));
        pipe.write(payload.array(), 0, payload.limit());
    }
}
