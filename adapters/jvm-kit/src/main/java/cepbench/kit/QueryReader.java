package cepbench.kit;

import java.util.List;

/** Reads the streams and queries that the host sends. */
final class QueryReader {
    private final ExprReader exprs;

    private QueryReader(Json query) {
        exprs = new ExprReader(query);
    }

    static StreamSchema stream(Json stream) {
        return new StreamSchema(stream.get("name").text(), stream.get("fields").list(QueryReader::field));
    }

    static Query query(Json query) {
        return new Query(query.get("id").toInt(), query.get("name").text(), query.get("text").text(),
                query.get("own_text").optional(Json::text), query.get("columns").list(QueryReader::field),
                new QueryReader(query).body(query.get("body")), query.get("emit").isTrue(),
                query.get("start").optional(Json::toLong), query.get("stop").optional(Json::toLong));
    }

    private static Field field(Json field) {
        return new Field(field.get("name").text(), field.get("value_type").constant(Type.class));
    }

    private static Source source(Json source) {
        return new Source(source.caseName().equals("Derived"), source.payload().toInt());
    }

    private static Body.Extent extent(Json extent) {
        return new Body.Extent(extent.caseName().equals("Events"), extent.payload().toLong());
    }

    private Body body(Json body) {
        Json part = body.payload();
        return switch (body.caseName()) {
            case "Select" -> new Body.Select(part.list(this::branch));
            case "Window" -> window(part);
            case "Ranking" -> ranking(part);
            case "Join" -> join(part);
            case "Pattern" -> pattern(part);
            case "RowPattern" -> rowPattern(part);
            default -> throw new Declined("the kit does not know the kind of query " + body.caseName());
        };
    }

    private Body.Branch branch(Json branch) {
        Body.Throttle throttle = branch.get("throttle").optional(
                present -> new Body.Throttle(present.get("duration").toLong(), exprs.list(present.get("by"))));
        return new Body.Branch(source(branch.get("source")), exprs.at(branch.get("filter")), throttle,
                exprs.list(branch.get("items")));
    }

    private Body window(Json window) {
        return new Body.Window(source(window.get("source")), exprs.at(window.get("filter")), span(window.get("span")),
                exprs.list(window.get("group_by")), exprs.at(window.get("having")),
                window.get("top").optional(this::top), exprs.list(window.get("items")));
    }

    private static Body.Span span(Json span) {
        Body.SpanKind kind = span.constant(Body.SpanKind.class);
        return switch (kind) {
            case TUMBLING, SLIDING -> new Body.Span(kind, extent(span.payload()), 0);
            case HOPPING -> hop(span.payload());
            case SESSION -> new Body.Span(kind, new Body.Extent(false, span.payload().toLong()), 0);
            case RUNNING -> new Body.Span(kind, null, 0);
        };
    }

    /** A window that hops by its own length is a tumbling one. */
    private static Body.Span hop(Json hop) {
        Body.Extent length = new Body.Extent(false, hop.get("length").toLong());
        long hopNs = hop.get("every").toLong();
        return hopNs == length.amount()
                ? new Body.Span(Body.SpanKind.TUMBLING, length, 0)
                : new Body.Span(Body.SpanKind.HOPPING, length, hopNs);
    }

    private Body.Top top(Json top) {
        List<Body.SortKey> keys = top.get("order_by").list(
                key -> new Body.SortKey(exprs.at(key.get("expr")), key.get("descending").isTrue()));
        return new Body.Top(keys, top.get("limit").toLong(), top.get("with_ties").isTrue(), exprs.list(top.get("by")));
    }

    private Body ranking(Json ranking) {
        return new Body.Ranking(source(ranking.get("source")), exprs.at(ranking.get("filter")),
                hop(ranking.get("span")), top(ranking.get("top")), exprs.list(ranking.get("items")));
    }

    private Body join(Json join) {
        return new Body.Join(source(join.get("left")), source(join.get("right")),
                join.get("outer").optional(outer -> outer.constant(Body.Outer.class)), exprs.at(join.get("on")),
                join.get("pairing").payload().optional(QueryReader::extent), exprs.at(join.get("filter")),
                exprs.list(join.get("items")));
    }

    private Body pattern(Json pattern) {
        List<Body.Atom> atoms = pattern.get("atoms").list(atom -> new Body.Atom(source(atom.get("source")),
                exprs.at(atom.get("condition")), atom.get("partition_by").list(Json::toInt)));
        return new Body.Pattern(atoms, pattern.get("steps").list(QueryReader::step),
                pattern.get("absent").list(Json::toInt), pattern.get("within").optional(QueryReader::extent),
                pattern.get("keep").constant(Body.Keep.class),
                pattern.get("after_match").optional(clause -> clause.constant(Body.AfterMatch.class)),
                pattern.get("target").optional(Json::toInt), exprs.at(pattern.get("filter")),
                exprs.list(pattern.get("items")));
    }

    private static Body.Step step(Json step) {
        Body.Link link = step.get("link").constant(Body.Link.class);
        List<Integer> guards = step.get("guards").list(Json::toInt);
        Body.Shape shape = step.get("shape").constant(Body.Shape.class);
        Json part = step.get("shape").payload();
        if (shape != Body.Shape.REPEAT) {
            return new Body.Step(link, guards, shape, part.list(Json::toInt), 1, 1, link);
        }
        return new Body.Step(link, guards, shape, List.of(part.get("atom").toInt()), part.get("min").toInt(),
                part.get("max").optional(Json::toInt), part.get("link").constant(Body.Link.class));
    }

    private Body rowPattern(Json pattern) {
        List<Body.Variable> variables = pattern.get("variables").list(
                variable -> new Body.Variable(variable.get("name").text(), exprs.at(variable.get("condition"))));
        List<Json> terms = pattern.get("terms").list(term -> term);
        Json skip = pattern.get("skip");
        return new Body.RowPattern(source(pattern.get("source")), pattern.get("partition_by").list(Json::toInt),
                variables, term(terms, terms.size() - 1), pattern.get("within").optional(Json::toLong),
                skip.constant(Body.Skip.class), skip.payload().optional(Json::toInt),
                exprs.list(pattern.get("measures")), exprs.at(pattern.get("filter")), exprs.list(pattern.get("items")));
    }

    private static Body.Term term(List<Json> terms, int place) {
        Json part = terms.get(place).payload();
        return switch (terms.get(place).caseName()) {
            case "Variable" -> new Body.Term.One(part.toInt());
            case "Sequence" -> new Body.Term.Sequence(part.list(each -> term(terms, each.toInt())));
            case "Alternatives" -> new Body.Term.Alternatives(part.list(each -> term(terms, each.toInt())));
            default -> new Body.Term.Repeat(term(terms, part.get("term").toInt()), part.get("min").toInt(),
                    part.get("max").optional(Json::toInt), part.get("greedy").isTrue());
        };
    }
}
