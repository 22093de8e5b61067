package cepbench.drools;

import cepbench.kit.Body;
import java.util.List;

/** A select is a rule for each branch. */
final class Selects {
    private Selects() { }

    static void translate(Translation out, Body.Select select) {
        for (Body.Branch branch : select.branches()) {
            FactType type = out.stream(branch.source());
            String event = out.event(branch.source(), branch.filter());
            String result = out.resultIf(
                    null, type.scope("$e"), branch.items(), type.time("$e"), type.trigger("$e"), type.target("$e"));
            if (branch.throttle() == null) {
                out.rule("select", 0, List.of(event), result);
            } else {
                addThrottled(out, branch, event, result);
            }
        }
    }

    /** A fact silences its key, until a timer takes it away. */
    private static void addThrottled(Translation out, Body.Branch branch, String event, String result) {
        FactType type = out.stream(branch.source());
        String arrival = out.newName("Arrival");
        String silence = out.newName("Silence");
        out.declare(arrival, List.of(Translation.KEY, "e : " + type.name()));
        out.declare(silence, List.of(Translation.KEY, "delay : long"));
        out.rule("arrive", 2, List.of(event),
                "insert(new " + arrival + "(" + type.scope("$e").key(branch.throttle().by()) + ", $e));");
        out.rule("select", 1, List.of(arrival + "($key : key, $e : e)", "not " + silence + "(key == $key)"), result,
                "insert(new " + silence + "($key, " + branch.throttle().durationNs() + "L));");
        out.rule("forget", 0, List.of("$a : " + arrival + "()"), "delete($a);");
        out.timerRule("end a silence", List.of("$s : " + silence + "($delay : delay)"), "delete($s);");
    }
}
