package cepbench.flink.sql;

import cepbench.flink.common.Timed;
import cepbench.kit.Event;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/**
 * An event as the source has it.
 *
 * @param row in Flink's internal form: the fields, {@code _time}, {@code _id}, {@code _order}, and {@code _rowtime}
 *     on the true clock
 */
record Arrival(int stream, long timeNs, GenericRowData row) implements Timed {
    /**
     * {@code _order} rises in the order of events, and modulo this it is the id. So {@code MIN} finds a window's first
     * event, for which Flink SQL has no aggregate that works in every window.
     */
    static final long ID_LIMIT = 1L << 31;

    static Arrival of(Event event, long place) {
        if (event.id() >= ID_LIMIT) {
            throw new IllegalStateException("the adapter takes at most " + ID_LIMIT + " events in a pass");
        }
        Object[] values = Arrays.copyOf(event.row(), event.row().length + 2);
        for (int field = 0; field < values.length; field++) {
            if (values[field] instanceof String text) {
                values[field] = StringData.fromBytes(text.getBytes(StandardCharsets.UTF_8));
            }
        }
        values[values.length - 2] = place * ID_LIMIT + event.id();
        values[values.length - 1] = Clock.TRUE.rowtime(event.timeNs());
        return new Arrival(event.stream(), event.timeNs(), GenericRowData.of(values));
    }
}
