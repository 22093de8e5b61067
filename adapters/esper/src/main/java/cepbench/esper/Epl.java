package cepbench.esper;

import cepbench.kit.Declined;
import cepbench.kit.Field;
import cepbench.kit.Type;
import com.espertech.esper.compiler.internal.generated.EsperEPL2GrammarLexer;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStreams;

/** Names, literals and durations in EPL. Nothing that a user wrote reaches a statement but through here. */
final class Epl {
    /** The adapter's own names start with an underscore, so they meet none of these. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_]*");
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^'\"\\\\;]]*");
    /** Esper computes a period in seconds as a double, which gives back every whole number up to this. */
    private static final long LONGEST_EXACT_PERIOD_NS = 1L << 51;

    private Epl() { }

    /** The user's name where Esper can take it, and otherwise the spare one. */
    static String nameOr(String name, String spare) {
        return PLAIN_NAME.matcher(name).matches() ? name : spare;
    }

    static List<String> fieldNames(List<Field> fields) {
        List<String> names = new ArrayList<>();
        for (Field field : fields) {
            String spare = "_f" + names.size();
            names.add(names.contains(field.name()) ? spare : nameOr(field.name(), spare));
        }
        return names;
    }

    static String quoted(String name) {
        EsperEPL2GrammarLexer lexer = new EsperEPL2GrammarLexer(CharStreams.fromString(name.toLowerCase(Locale.ROOT)));
        boolean isKeyword = lexer.nextToken().getType() != EsperEPL2GrammarLexer.IDENT;
        return isKeyword ? "`" + name + "`" : name;
    }

    static String typeName(Type type) {
        return switch (type) {
            case INT -> "long";
            case FLOAT -> "double";
            case TEXT -> "string";
            case BOOLEAN -> "boolean";
        };
    }

    static String nullOf(Type type) {
        return "cast(null, " + typeName(type) + ")";
    }

    static String number(long value) {
        return value == Long.MIN_VALUE ? "(" + (value + 1) + "L - 1L)" : value + "L";
    }

    /** Esper escapes a literal twice where it folds constants, so any text that would need an escape is encoded. */
    static String text(String value) {
        if (PLAIN_TEXT.matcher(value).matches()) {
            return "'" + value + "'";
        }
        return "Texts.decode('" + URLEncoder.encode(value, StandardCharsets.UTF_8) + "')";
    }

    /** Esper's clock has no nanoseconds, so generated statements run on one whose millisecond is one. */
    static String period(long ns) {
        checkPeriod(ns);
        return ns + " msec";
    }

    /** A timer for a number of nanoseconds that is computed, and is at most {@code longestNs}. */
    static String timer(String ns, long longestNs) {
        checkPeriod(longestNs);
        return "timer:interval((" + ns + ") / 1000.0)";
    }

    /** The conditions that are not null, joined with {@code and}; or null if there are none. */
    static String allOf(List<String> conditions) {
        List<String> present = conditions.stream().filter(Objects::nonNull).toList();
        return present.isEmpty() ? null : String.join(" and ", present);
    }

    /** A clause on a line of its own, or nothing if it would be empty. */
    static String clause(String keyword, String contents) {
        return contents == null || contents.isEmpty() ? "" : "\n" + keyword + " " + contents;
    }

    private static void checkPeriod(long ns) {
        Declined.when(ns > LONGEST_EXACT_PERIOD_NS, "Esper's periods are exact to the nanosecond only up to 26 days");
    }
}
