package cepbench.drools;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Equalities;
import cepbench.kit.Exprs;
import java.util.List;

/** A lookup keeps a fact with the latest right event of each key. */
final class Lookups {
    private Lookups() { }

    static void translate(Translation out, Body.Join join) {
        Equalities on = Equalities.of(join.on());
        Declined.when(!on.rest().isEmpty(), "the rules keep the latest row of a key, and not of any condition");
        FactType left = out.stream(join.left());
        FactType right = out.stream(join.right());
        String probe = out.newName("Probe");
        String update = out.newName("Update");
        String latest = out.newName("Latest");
        out.declare(probe, List.of(Translation.KEY, "e : " + left.name()));
        out.declare(update, List.of(Translation.KEY, "e : " + right.name()));
        out.declare(latest, List.of(Translation.KEY, "e : " + right.name()));

        Java event = left.scope("$e");
        String key = event.holds(Exprs.allOf(on.left().conditions())) + " ? " + event.key(on.left().keys()) + " : null";
        out.rule("ask", 5, List.of(out.event(join.left(), null)), "insert(new " + probe + "(" + key + ", $e));");
        String asking = "$p : " + probe + "($key : key, $l : e)";
        out.rule("find", 4, List.of(asking, "$r : " + latest + "(key == $key)"),
                result(out, join, "$r.getE()"), "delete($p);");
        out.rule("find nothing", 3, List.of(asking),
                join.outer() == null ? "" : result(out, join, null), "delete($p);");

        // These come last, so that an event does not find itself.
        out.rule("arrive", 2, List.of(out.event(join.right(), Exprs.allOf(on.right().conditions()))),
                "insert(new " + update + "(" + right.scope("$e").key(on.right().keys()) + ", $e));");
        String updating = "$u : " + update + "($key : key, $e : e)";
        out.rule("replace", 1, List.of(updating, "$r : " + latest + "(key == $key)"), "$r.setE($e);", "delete($u);");
        out.rule("add", 0, List.of(updating), "insert(new " + latest + "($key, $e));", "delete($u);");
    }

    private static String result(Translation out, Body.Join join, String right) {
        FactType left = out.stream(join.left());
        return out.resultIf(join.filter(), Joins.pair(out, join, "$l", right), join.items(),
                left.time("$l"), left.trigger("$l"), left.target("$l"));
    }
}
