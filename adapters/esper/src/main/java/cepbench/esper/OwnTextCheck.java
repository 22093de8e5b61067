package cepbench.esper;

import cepbench.kit.Declined;
import com.espertech.esper.compiler.internal.generated.EsperEPL2GrammarLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/**
 * EPL can call any Java method, and a workload may come from a stranger. So a workload's own text may
 * name no class but the few that the session imports, and call only methods that compute.
 */
final class OwnTextCheck {
    private static final Set<String> PACKAGES = words("java javax jdk sun com org cepbench");
    private static final Set<String> OUTSIDE_SOURCES = words("method sql");
    private static final Set<String> STATEMENTS = words("import uses module dataflow inlined_class");
    private static final Set<String> ANNOTATIONS = words("""
            name description public protected private buseventtype hint priority drop nolock iterableunbound
            discardpartialsonmatch suppressoverlappingmatches consume inclusive type eventrepresentation""");
    private static final Set<String> METHODS = words("""
            aggregate allof anyof arrayof average countof distinctof except firstof groupby intersect lastof
            leastfrequent max maxby min minby mostfrequent orderby orderbydesc reverse selectfrom sequenceequal sumof
            take takelast takewhile takewhilelast tomap union where get size
            length isempty contains startswith endswith indexof substring tolowercase touppercase trim replace
            abs sqrt exp log log10 pow sin cos tan asin acos atan atan2 floor ceil round rint signum toradians floormod
            toint tofloat totext tobool roundint roundfloat ln radians yearof monthof dayof hourof minuteof weekdayof
            lower upper substr strpos splitpart regexplike regexpextract cidrmatch""");

    private OwnTextCheck() { }

    static void check(String text) {
        List<String> tokens = tokens(text);
        for (int at = 1; at + 1 < tokens.size(); at++) {
            String before = tokens.get(at - 1);
            String token = tokens.get(at);
            String after = tokens.get(at + 1);
            boolean isRefused = STATEMENTS.contains(token)
                    || (token.startsWith("`") && (!token.matches("`\\w+`") || after.equals(".") || before.equals("@")))
                    || (PACKAGES.contains(token) && after.equals("."))
                    || (OUTSIDE_SOURCES.contains(token) && after.equals(":"))
                    || (token.equals("new") && !after.equals("{"))
                    || (before.equals("@") && !ANNOTATIONS.contains(token))
                    || (before.equals(".") && after.equals("(") && !METHODS.contains(token));
            Declined.when(isRefused, "own text may not reach into Java, as it would with " + token);
        }
    }

    /** As Esper reads them, in lower case, without comments, and with an empty one at each end. */
    private static List<String> tokens(String text) {
        List<String> tokens = new ArrayList<>(List.of(""));
        EsperEPL2GrammarLexer lexer = new EsperEPL2GrammarLexer(CharStreams.fromString(text.toLowerCase(Locale.ROOT)));
        lexer.removeErrorListeners();
        for (Token token : lexer.getAllTokens()) {
            if (token.getChannel() == Token.DEFAULT_CHANNEL) {
                tokens.add(token.getText());
            }
        }
        tokens.add("");
        return tokens;
    }

    private static Set<String> words(String list) {
        return Set.of(list.strip().split("\\s+"));
    }
}
