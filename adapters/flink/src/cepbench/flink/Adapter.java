package cepbench.flink;

import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** Answers the host's calls. Each pass is one Flink job, on a cluster that outlives it and so stays warm. */
public final class Adapter {
    private static final int WARM_UP_MS = 10_000;

    private final Pipe pipe = new Pipe();
    private final LocalCluster cluster = new LocalCluster();
    private Pass pass;

    private Adapter() { }

    /** Serves the host until it closes standard input. */
    public static void main(String[] arguments) {
        // Whatever a library prints must stay out of the frames.
        System.setOut(System.err);
        try {
            new Adapter().serve();
        } catch (Throwable failure) {
            crash(failure);
        }
        System.exit(0);
    }

    /** Exits with the root cause as the log's last line, which the host shows as the reason. */
    static void crash(Throwable failure) {
        failure.printStackTrace();
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        System.err.println(cause.toString().replace('\n', ' '));
        System.exit(1);
    }

    private void serve() throws Exception {
        for (Pipe.Frame frame = pipe.read(); frame != null; frame = pipe.read()) {
            switch (frame.call()) {
                case DESCRIBE -> pipe.reply(Replies.description("flink", EnvironmentInformation.getVersion(),
                        "Apache Flink's DataStream operators and FlinkCEP, on a local mini-cluster",
                        false, WARM_UP_MS));
                case OPEN -> {
                    if (pass != null) {
                        pass.abandon();
                    }
                    pass = Pass.open(pipe);
                    pipe.reply(null);
                }
                case ADD_QUERY -> pipe.reply(addQuery(frame.json()));
                case START -> {
                    pass.start(cluster);
                    pipe.reply(null);
                }
                // Its operators stay in the job, behind the filter that applies its `stop`.
                case REMOVE_QUERY -> { }
                case PUSH -> pass.push(frame.payload());
                case FINISH -> {
                    pass.finish();
                    pipe.reply(null);
                }
                case STATISTICS -> pipe.reply(Replies.noStatistics());
                default -> throw new IllegalStateException("no answer to " + frame.call());
            }
        }
    }

    /** Returns why the query is declined, or null. */
    private String addQuery(JsonNode query) {
        try {
            pass.add(new Query(query));
            return null;
        } catch (Declined declined) {
            return declined.getMessage();
        }
    }
}
