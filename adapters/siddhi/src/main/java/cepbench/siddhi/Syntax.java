package cepbench.siddhi;

import cepbench.kit.Field;
import cepbench.kit.Type;
import io.siddhi.query.compiler.SiddhiQLLexer;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStreams;

/** Names and literals in Siddhi's language. Nothing that a user wrote reaches a query but through here. */
final class Syntax {
    /** The adapter's own names start with an underscore, so they meet none of these. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_]*");
    /** Siddhi's literals have no escapes, and it fills in <code>${..}</code> from the environment. */
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^'\"$]]*");

    private Syntax() { }

    /** The user's name where Siddhi can take it, and otherwise the spare one. */
    static String nameOr(String name, String spare) {
        return PLAIN_NAME.matcher(name).matches() ? name : spare;
    }

    static List<String> fieldNames(List<Field> fields) {
        List<String> names = new ArrayList<>();
        for (Field field : fields) {
            String spare = "_f" + names.size();
            names.add(names.contains(quoted(field.name())) ? spare : quoted(nameOr(field.name(), spare)));
        }
        return names;
    }

    static String quoted(String name) {
        boolean isKeyword = new SiddhiQLLexer(CharStreams.fromString(name)).nextToken().getType() != SiddhiQLLexer.ID;
        return isKeyword ? "`" + name + "`" : name;
    }

    static String typeName(Type type) {
        return switch (type) {
            case INT -> "long";
            case FLOAT -> "double";
            case TEXT -> "string";
            case BOOLEAN -> "bool";
        };
    }

    static String number(long value) {
        return value < 0 ? "(" + value + "L)" : value + "L";
    }

    static String text(String value) {
        if (PLAIN_TEXT.matcher(value).matches()) {
            return "'" + value + "'";
        }
        return java("Texts.decode", List.of("'" + URLEncoder.encode(value, StandardCharsets.UTF_8) + "'"));
    }

    /** Siddhi's clock has no nanoseconds, so translations run on one whose millisecond is one. */
    static String period(long ns) {
        return ns + " millisec";
    }

    static String applied(String function, List<String> operands) {
        return function + "(" + String.join(", ", operands) + ")";
    }

    static String java(String method, List<String> operands) {
        List<String> all = new ArrayList<>(operands);
        all.add(0, "'" + method + "'");
        return applied("java", all);
    }

    /** Siddhi makes a text of each key. Its own would drop a null, or confuse it with {@code 'null'}. */
    static String key(List<String> values) {
        return java("Operations.keyText", values);
    }
}
