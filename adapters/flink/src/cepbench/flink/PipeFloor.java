package cepbench.flink;

import java.io.IOException;

/** A baseline that reads every frame as the adapter does, and drops it. */
public final class PipeFloor {
    private static final int WARM_UP_MS = 200;

    private PipeFloor() { }

    /** Serves the host until it closes standard input. */
    public static void main(String[] arguments) throws IOException {
        Pipe pipe = new Pipe();
        for (Pipe.Frame frame = pipe.read(); frame != null; frame = pipe.read()) {
            switch (frame.call()) {
                case DESCRIBE -> pipe.reply(Replies.description("pipe-floor", System.getProperty("java.version"),
                        "A JVM that only drains the pipe: the floor under the Flink adapter", true, WARM_UP_MS));
                case STATISTICS -> pipe.reply(Replies.noStatistics());
                case PUSH, REMOVE_QUERY -> { }
                default -> pipe.reply(null);
            }
        }
    }
}
