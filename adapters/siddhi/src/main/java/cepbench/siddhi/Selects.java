package cepbench.siddhi;

import cepbench.kit.Body;
import java.util.List;

/** A select is a Siddhi query for each branch. */
final class Selects {
    private Selects() { }

    static void translate(Translation out, Body.Select select) {
        for (Body.Branch branch : select.branches()) {
            if (branch.throttle() == null) {
                EventStream stream = out.stream(branch.source());
                out.add(out.results(out.filtered(branch.source(), branch.filter()),
                        out.columns(stream.scope("").values(branch.items()), stream.stamp(""))));
            } else {
                addThrottled(out, branch);
            }
        }
    }

    /** A table has the time at which each key last gave a result. */
    private static void addThrottled(Translation out, Body.Branch branch) {
        EventStream stream = out.stream(branch.source());
        Scope event = stream.scope("_e.");
        String table = out.newName("Silenced");
        String passed = out.newName("Passed");
        String key = Syntax.key(event.values(branch.throttle().by()));
        out.define("@PrimaryKey('_key') define table " + table + " (_key string, _since long)");

        List<String> columns = out.columns(event.values(branch.items()), stream.stamp("_e."));
        columns.addAll(List.of(key + " as _key", "_e._time - _t._since as _silence"));
        String from = out.filtered(branch.source(), branch.filter()) + " as _e left outer join " + table
                + " as _t on _t._key == " + key;
        String isDue = "not (_silence < " + Syntax.number(branch.throttle().durationNs()) + ")";
        out.add(Translation.statement(from, columns, "having " + isDue + "\ninsert into " + passed));
        out.add(Translation.statement(passed, List.of("_key", "_time as _since"),
                "update or insert into " + table + " on " + table + "._key == _key"));
        out.add(out.results(passed, out.output().attributes()));
    }
}
