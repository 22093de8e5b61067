package cepbench.flink;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The replies that the adapter and its baseline both give. */
final class Replies {
    private Replies() { }

    static Map<String, Object> description(
            String name, String version, String summary, boolean isBaseline, int warmUpMs) {
        return Map.of("contract", "0.1.0", "name", name, "version", version, "summary", summary,
                "options", List.of(), "baseline", isBaseline, "warm_up_ms", warmUpMs);
    }

    /** A JVM cannot tell its live bytes without a collection, which would be on the clock. */
    static Map<String, Object> noStatistics() {
        Map<String, Object> report = new HashMap<>(Collections.singletonMap("heap", null));
        report.put("counters", List.of());
        return report;
    }
}
