package cepbench.flink.sql;

import cepbench.kit.Expr;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The select list of a window's subquery, which gains a column for each aggregate that the query reads. */
final class Aggregates {
    /** The id of the window's first event. */
    static final String TARGET = "MOD(_first, " + Arrival.ID_LIMIT + ")";

    private final List<String> selectList = new ArrayList<>();
    private final Map<Expr.Aggregate, String> columns = new HashMap<>();
    private final UserFunctions functions;
    private final Function<Expr.Aggregate, String> write;

    Aggregates(UserFunctions functions, String overClause, Function<Expr.Aggregate, String> write) {
        this.functions = functions;
        this.write = write.andThen(call -> call + overClause);
        selectList.add("MIN(_order)" + overClause + " AS _first");
    }

    String read(Expr.Aggregate aggregate) {
        String column =
                columns.computeIfAbsent(aggregate, absent -> Sql.addColumn(selectList, "_a", write.apply(absent)));
        return aggregate.type() == Type.FLOAT ? functions.finite(column) : column;
    }

    String selectList() {
        return Sql.list(selectList);
    }
}
