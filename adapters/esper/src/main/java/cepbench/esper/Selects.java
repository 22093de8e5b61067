package cepbench.esper;

import cepbench.kit.Body;

/** A select is a statement for each branch. */
final class Selects {
    private Selects() { }

    static void translate(Translation out, Body.Select select) {
        for (Body.Branch branch : select.branches()) {
            EventStream stream = out.stream(branch.source());
            Scope event = Scope.of(stream);
            String from = out.filtered(branch.source(), event.writeFilter(branch.filter()));
            if (branch.throttle() == null) {
                out.addResults(null, event.writeAll(branch.items()), Stamp.of("", stream), from);
            } else {
                addThrottled(out, branch, from);
            }
        }
        if (select.branches().size() == 1) {
            out.giveOnePerEvent();
        }
    }

    private static void addThrottled(Translation out, Body.Branch branch, String from) {
        out.requireOrder();
        out.useClock();
        EventStream stream = out.stream(branch.source());
        Scope tagged = leaf -> "_e." + Scope.of(stream).leaf(leaf);
        // Esper wants a key that is no constant, and this one is the same for every event.
        String keys = branch.throttle().by().isEmpty() ? "_e._time is null" : tagged.writeKeys(branch.throttle().by());
        String pattern = "pattern [every-distinct(%s, %s) _e=%s]"
                .formatted(keys, Epl.period(branch.throttle().durationNs()), from);
        out.addResults(null, tagged.writeAll(branch.items()), Stamp.of("_e.", stream), pattern);
    }
}
