package cepbench.flink.sql;

import org.apache.flink.table.data.TimestampData;

/** How a table's {@code _rowtime}, which counts ticks that Flink takes for milliseconds, follows the events' times. */
enum Clock {
    TRUE("", 1_000_000, 0, 0),
    /** Windows and joins lose rows from before 1970, so this is 126,000 days ahead, which most windows divide. */
    MILLIS("$ms", 1_000_000, 10_886_400_000_000L, 0),
    /** For windows that milliseconds cannot state. A session is a tick shorter in Flink, so it must wait one more. */
    NANOS("$ns", 1, 1L << 62, 1);

    private final String tableSuffix;
    private final long tickNs;
    private final long aheadTicks;
    private final long lagTicks;

    Clock(String tableSuffix, long tickNs, long aheadTicks, long lagTicks) {
        this.tableSuffix = tableSuffix;
        this.tickNs = tickNs;
        this.aheadTicks = aheadTicks;
        this.lagTicks = lagTicks;
    }

    String tableSuffix() {
        return tableSuffix;
    }

    long tickNs() {
        return tickNs;
    }

    long aheadTicks() {
        return aheadTicks;
    }

    /** The most ticks by which two events within the duration can differ. */
    long reach(long durationNs) {
        return -Math.floorDiv(1 - durationNs, tickNs);
    }

    TimestampData rowtime(long timeNs) {
        return TimestampData.fromEpochMillis(ticks(timeNs));
    }

    /** The last tick that is complete once the source's watermark is this. */
    long watermark(long sourceWatermarkNs) {
        if (sourceWatermarkNs == Long.MAX_VALUE) {
            return Long.MAX_VALUE;
        }
        return Math.max(ticks(sourceWatermarkNs + 1), Long.MIN_VALUE + 1 + lagTicks) - 1 - lagTicks;
    }

    private long ticks(long timeNs) {
        return Math.addExact(Math.floorDiv(timeNs, tickNs), aheadTicks);
    }
}
