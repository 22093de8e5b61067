package cepbench.kit;

import java.util.List;

/** The kinds of query, and their parts. */
public interface Body {
    /** What it reads, each once. */
    List<Source> sources();

    /** A duration in nanoseconds, or a number of events. */
    record Extent(boolean isEvents, long amount) { }

    record Throttle(long durationNs, List<Expr> by) { }

    record Branch(Source source, Expr filter, Throttle throttle, List<Expr> items) { }

    record Select(List<Branch> branches) implements Body {
        @Override
        public List<Source> sources() {
            return branches.stream().map(Branch::source).distinct().toList();
        }
    }

    enum SpanKind { TUMBLING, SLIDING, HOPPING, SESSION, RUNNING }

    /** A session's length is its gap, and a running window has none. Only a hopping one has a hop. */
    record Span(SpanKind kind, Extent length, long hopNs) { }

    record SortKey(Expr expr, boolean isDescending) { }

    record Top(List<SortKey> orderBy, long limit, boolean withTies, List<Expr> by) { }

    record Window(Source source, Expr filter, Span span, List<Expr> groupBy, Expr having, Top top, List<Expr> items)
            implements Body {
        @Override
        public List<Source> sources() {
            return List.of(source);
        }
    }

    /** Its span is tumbling or hopping, by time. */
    record Ranking(Source source, Expr filter, Span span, Top top, List<Expr> items) implements Body {
        @Override
        public List<Source> sources() {
            return List.of(source);
        }
    }

    enum Outer { LEFT, RIGHT, FULL }

    /** A lookup has no {@code within}. */
    record Join(Source left, Source right, Outer outer, Expr on, Extent within, Expr filter, List<Expr> items)
            implements Body {
        @Override
        public List<Source> sources() {
            return left.equals(right) ? List.of(left) : List.of(left, right);
        }
    }

    enum Link { STRICT, NEXT, ANY }

    enum Shape { REPEAT, ALL_OF, ONE_OF }

    enum Keep { ALL, FIRST, LAST }

    enum AfterMatch { CONSUME, SKIP, ONCE, STOP }

    record Atom(Source source, Expr condition, List<Integer> partitionBy) { }

    /** A repeat has one atom. A group has 1 as its {@code min} and {@code max}. */
    record Step(Link link, List<Integer> guards, Shape shape, List<Integer> atoms, int min, Integer max,
            Link repeatLink) {
        public boolean hasFixedCount() {
            return max != null && max == min;
        }
    }

    record Pattern(List<Atom> atoms, List<Step> steps, List<Integer> absent, Extent within, Keep keep,
            AfterMatch afterMatch, Integer target, Expr filter, List<Expr> items) implements Body {
        @Override
        public List<Source> sources() {
            return atoms.stream().map(Atom::source).distinct().toList();
        }
    }

    record Variable(String name, Expr condition) { }

    /** A part of a row pattern. */
    interface Term {
        record One(int variable) implements Term { }

        record Sequence(List<Term> parts) implements Term { }

        record Alternatives(List<Term> parts) implements Term { }

        record Repeat(Term term, int min, Integer max, boolean isGreedy) implements Term { }
    }

    enum Skip { PAST_LAST_ROW, TO_NEXT_ROW, TO_FIRST, TO_LAST }

    record RowPattern(Source source, List<Integer> partitionBy, List<Variable> variables, Term pattern, Long withinNs,
            Skip skip, Integer skipVariable, List<Expr> measures, Expr filter, List<Expr> items) implements Body {
        @Override
        public List<Source> sources() {
            return List.of(source);
        }
    }
}
