package cepbench.flink.sql;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Query;
import java.util.stream.Collectors;

/** Selects, and {@code UNION ALL}. */
final class Selects {
    private Selects() { }

    static String sql(Catalog catalog, Query query, Body.Select select) {
        return select.branches().stream().map(branch -> {
            Declined.when(branch.throttle() != null, "Flink SQL has nothing for THROTTLE");
            Relation source = catalog.rows(branch.source());
            String lineage = source.hasEvents() ? "_id AS _trigger, _id AS _target" : "_trigger, _target";
            return branch(catalog, query, branch, source, lineage);
        }).collect(Collectors.joining("\nUNION ALL\n"));
    }

    /** A select of one branch over events, in a form that any query can read as events. */
    static String ofEvents(Catalog catalog, Query query, Clock clock) {
        Body.Branch branch = ((Body.Select) query.body()).branches().get(0);
        return branch(catalog, query, branch, catalog.events(branch.source(), clock), "_id, _order, _rowtime");
    }

    private static String branch(Catalog catalog, Query query, Body.Branch branch, Relation source, String lineage) {
        Expressions expressions = catalog.expressions();
        return "SELECT %s, _time, %s\n%s".formatted(expressions.columns(query, branch.items(), source::leaf), lineage,
                source.from(query, branch.filter(), expressions));
    }
}
