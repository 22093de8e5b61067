package cepbench.kit;

/**
 * The time for an engine whose clock counts milliseconds up from 0. It stops a little after the latest
 * event, when no span can be open any more, since some timers tick for as long as the clock runs.
 */
public final class Clock {
    /** What the scaled clock shows at the start of 1970. It leaves room for 146 years on either side. */
    public static final long SCALED_EPOCH = 1L << 62;

    private static final long LONGEST_SPAN_NS = 1L << 57;
    private static final long NS_PER_MS = 1_000_000;

    private final boolean isScaled;
    private long horizonNs;
    private Long latestEventNs;

    private Clock(boolean isScaled) {
        this.isScaled = isScaled;
    }

    /** For translations, which have to be exact to the nanosecond: its millisecond is one. */
    public static Clock scaled() {
        return new Clock(true);
    }

    /** For a workload's own text, in which a second is a second. */
    public static Clock real() {
        return new Clock(false);
    }

    /** Whether the clock completes these windows. If not, an event does. */
    public static boolean closes(Body.Span span) {
        return span.kind() != Body.SpanKind.RUNNING && span.kind() != Body.SpanKind.SLIDING
                && !span.length().isEvents();
    }

    /** Makes the clock run on until the query's spans have closed. */
    public void cover(Query query) {
        long spanNs = longestSpanNs(query.body());
        Declined.when(spanNs > LONGEST_SPAN_NS, "the engine's clock has no room for a span of over 4 years");
        horizonNs = Math.max(horizonNs, spanNs == 0 || isScaled ? spanNs : spanNs + 2 * NS_PER_MS);
    }

    /** Whether any query measures a span of time. */
    public boolean isNeeded() {
        return horizonNs > 0;
    }

    public long atEvent(long timeNs) {
        latestEventNs = timeNs;
        if (isScaled && isNeeded() && Math.abs((double) timeNs) > SCALED_EPOCH - 2 * LONGEST_SPAN_NS) {
            throw new IllegalArgumentException("the engine's clock has room only for the years 1833 to 2106");
        }
        return reading(timeNs);
    }

    /** 0 before the first event, and if no query needs the clock. */
    public long atWatermark(long watermarkNs) {
        return latestEventNs == null || !isNeeded() ? 0 : reading(Math.min(watermarkNs, latestEventNs + horizonNs));
    }

    private long reading(long timeNs) {
        return isScaled ? SCALED_EPOCH + timeNs : Math.floorDiv(timeNs, NS_PER_MS);
    }

    private static long longestSpanNs(Body body) {
        if (body instanceof Body.Select select) {
            return select.branches().stream().filter(branch -> branch.throttle() != null)
                    .mapToLong(branch -> branch.throttle().durationNs()).max().orElse(0);
        }
        if (body instanceof Body.RowPattern rows) {
            return rows.withinNs() == null ? 0 : rows.withinNs();
        }
        Body.Extent extent;
        if (body instanceof Body.Window window) {
            extent = window.span().length();
        } else if (body instanceof Body.Ranking ranking) {
            extent = ranking.span().length();
        } else if (body instanceof Body.Join join) {
            extent = join.within();
        } else {
            extent = ((Body.Pattern) body).within();
        }
        return extent == null || extent.isEvents() ? 0 : extent.amount();
    }
}
