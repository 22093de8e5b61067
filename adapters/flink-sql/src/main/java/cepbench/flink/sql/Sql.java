package cepbench.flink.sql;

import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Field;
import cepbench.kit.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Names, literals and clauses. */
final class Sql {
    /** Flink copies names into the Java that it generates, and the adapter's own begin with an underscore. */
    private static final Pattern PLAIN_NAME = Pattern.compile("(?!window_(start|end|time)$)[A-Za-z][A-Za-z0-9_]*");
    private static final int MOST_INTERVAL_DAYS = 999;

    private Sql() { }

    /** The name itself if it is plain, and otherwise the stand-in. */
    static String safeName(String name, String standIn) {
        return PLAIN_NAME.matcher(name).matches() ? name : standIn;
    }

    /** A query's columns may have no name, or share one. */
    static List<String> columnNames(List<Field> fields) {
        List<String> names = new ArrayList<>();
        for (Field field : fields) {
            String standIn = "_c" + names.size();
            names.add(names.contains(field.name()) ? standIn : safeName(field.name(), standIn));
        }
        return names;
    }

    static String quoted(String safeName) {
        return "`" + safeName + "`";
    }

    static String type(Type type) {
        return switch (type) {
            case INT -> "BIGINT";
            case FLOAT -> "DOUBLE";
            case TEXT -> "STRING";
            case BOOLEAN -> "BOOLEAN";
        };
    }

    static String cast(String value, Type type) {
        return "CAST(" + value + " AS " + type(type) + ")";
    }

    /** Without its cast, an int would have 32 bits and a text be padded to the length of others. */
    static String literal(Expr.Literal literal) {
        if (literal.value() == null) {
            return cast("NULL", literal.type());
        }
        String written = literal.value().toString();
        return switch (literal.type()) {
            case INT -> cast(written, Type.INT);
            case FLOAT -> "(" + (written.contains("E") ? written : written + "E0") + ")";
            case TEXT -> cast("'" + written.replace("'", "''") + "'", Type.TEXT);
            case BOOLEAN -> written.toUpperCase(Locale.ROOT);
        };
    }

    static String interval(long ticks) {
        Duration length = Duration.ofMillis(ticks);
        Declined.when(length.toDays() > MOST_INTERVAL_DAYS,
                "an interval of Flink SQL's has under 1,000 days, which is 86 s where it must count nanoseconds");
        if (length.toMinutes() == 0) {
            return String.format(Locale.ROOT, "INTERVAL '%d.%03d' SECOND", length.toSeconds(), length.toMillisPart());
        }
        return String.format(Locale.ROOT, "INTERVAL '%d %02d:%02d:%02d.%03d' DAY(3) TO SECOND", length.toDays(),
                length.toHoursPart(), length.toMinutesPart(), length.toSecondsPart(), length.toMillisPart());
    }

    static String list(List<String> parts) {
        return String.join(", ", parts);
    }

    static String call(String function, List<String> arguments) {
        return function + "(" + list(arguments) + ")";
    }

    /** Nothing if there are no conditions. */
    static String where(List<String> conditions) {
        return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
    }

    /** Nothing if there are no keys. */
    static String partitionBy(List<String> keys) {
        return keys.isEmpty() ? "" : "PARTITION BY " + list(keys) + " ";
    }

    /** Adds the value to a select list under a new name that begins with the prefix, and gives that name. */
    static String addColumn(List<String> selectList, String prefix, String value) {
        String name = prefix + selectList.size();
        selectList.add(value + " AS " + name);
        return name;
    }
}
