package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import java.util.List;

/** A span that the clock completes, as one of Flink's windowing table functions. */
record Spans(Body.Span span, UserFunctions functions) {
    static boolean isByClock(Body.Span span) {
        return switch (span.kind()) {
            case HOPPING, SESSION -> true;
            case TUMBLING -> !span.length().isEvents();
            case SLIDING, RUNNING -> false;
        };
    }

    Clock clock() {
        long tickNs = Clock.MILLIS.tickNs();
        boolean isWhole = span.length().amount() % tickNs == 0 && span.hopNs() % tickNs == 0;
        return isWhole && span.kind() != Body.SpanKind.SESSION ? Clock.MILLIS : Clock.NANOS;
    }

    /** The rows of {@code _events}, each with its window. */
    String table(List<String> keys) {
        long length = span.length().amount() / clock().tickNs();
        if (span.kind() == Body.SpanKind.SESSION) {
            // Flink's sessions also join rows that are exactly the gap apart.
            Declined.when(length == 1, "Flink's sessions cannot have a gap of one nanosecond");
            String partition = keys.isEmpty() ? "" : Sql.call(" PARTITION BY ", keys);
            return "SESSION(TABLE _events%s, DESCRIPTOR(_rowtime), %s)".formatted(partition, Sql.interval(length - 1));
        }
        if (span.kind() == Body.SpanKind.HOPPING) {
            long hop = span.hopNs() / clock().tickNs();
            Declined.when(length % hop != 0, "Flink SQL's hopping window must be a whole number of hops long");
            return "HOP(TABLE _events, DESCRIPTOR(_rowtime), %s, %s%s)"
                    .formatted(Sql.interval(hop), Sql.interval(length), offset(hop));
        }
        return "TUMBLE(TABLE _events, DESCRIPTOR(_rowtime), %s%s)".formatted(Sql.interval(length), offset(length));
    }

    String startNs() {
        return inNs("window_start");
    }

    String endNs() {
        return span.kind() == Body.SpanKind.SESSION ? "(" + inNs("window_end") + " + 1)" : inNs("window_end");
    }

    /** Aligns windows with 1970, on a clock that is ahead. */
    private String offset(long period) {
        long offset = clock().aheadTicks() % period;
        return offset == 0 ? "" : ", " + Sql.interval(offset);
    }

    private String inNs(String bound) {
        return "((%s - %s) * %s)".formatted(functions.ticks(bound), clock().aheadTicks(), clock().tickNs());
    }
}
