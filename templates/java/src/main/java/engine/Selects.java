package engine;

import cepbench.kit.Accepted;
import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Description;
import cepbench.kit.Engine;
import cepbench.kit.Event;
import cepbench.kit.Program;
import cepbench.kit.Query;
import cepbench.kit.Results;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Answers selects over raw streams, one event at a time, and declines the rest. */
public final class Selects implements Engine {
    private static final int WARM_UP_MS = 2_000;

    private final Results results;
    private final List<Branch> branches = new ArrayList<>();

    /** One branch of a {@code UNION ALL}; a plain select has just one. */
    private record Branch(Query query, int stream, Evaluator filter, List<Evaluator> items) { }

    private Selects(Results results) {
        this.results = results;
    }

    public static void main(String[] arguments) {
        String summary = "Selects over raw streams, in Java";
        Description description = new Description("my-engine", "0.1.0", summary, Map.of(), WARM_UP_MS);
        Program.serve(description, (streams, options, results) -> new Selects(results));
    }

    @Override
    public Accepted addQuery(Query query) {
        if (!(query.body() instanceof Body.Select select)) {
            throw new Declined("it answers only selects");
        }
        for (Body.Branch branch : select.branches()) {
            Declined.when(branch.source().isDerived(), "it reads only raw streams");
            Declined.when(branch.throttle() != null, "it has no THROTTLE");
            Evaluator filter = branch.filter() == null ? event -> true : Evaluator.of(branch.filter());
            List<Evaluator> items = branch.items().stream().map(Evaluator::of).toList();
            branches.add(new Branch(query, branch.source().number(), filter, items));
        }
        return Accepted.PLAINLY;
    }

    @Override
    public void removeQuery(int id) {
        branches.removeIf(branch -> branch.query().id() == id);
    }

    @Override
    public void accept(Event event) {
        for (Branch branch : branches) {
            boolean isSeen = branch.stream() == event.stream() && branch.query().sees(event.timeNs());
            if (isSeen && branch.filter().holds(event)) {
                Object[] values = branch.items().stream().map(item -> item.value(event)).toArray();
                results.add(branch.query(), event.timeNs(), event.id(), event.id(), values);
            }
        }
    }
}
