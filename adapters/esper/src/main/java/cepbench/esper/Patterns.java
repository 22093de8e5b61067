package cepbench.esper;

import cepbench.kit.Body;
import cepbench.kit.Declined;
import cepbench.kit.Expr;
import cepbench.kit.Source;
import cepbench.kit.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Patterns whose attempts skip events, in Esper's pattern language. Each bound event has a tag. */
final class Patterns {
    private static final String FIRST_TAG = "_e0";
    private static final String NO_ORDER_IN_GROUP = "Esper cannot say which event of a group came last";

    private final Translation out;
    private final Body.Pattern pattern;
    /** Under KEEP FIRST a context keeps the partitions apart. Otherwise each filter compares keys. */
    private final boolean keepsFirst;

    // What the steps that have been written so far bind.
    private final Map<Integer, List<String>> tagsByAtom = new HashMap<>();
    private int tagCount;
    private List<Integer> lastAtoms = List.of();
    private Stamp lastEvent;

    private Patterns(Translation out, Body.Pattern pattern) {
        this.out = out;
        this.pattern = pattern;
        keepsFirst = pattern.keep() == Body.Keep.FIRST;
    }

    static void translate(Translation out, Body.Pattern pattern) {
        out.requireOrder();
        Declined.when(pattern.within() != null && pattern.within().isEvents(), "Esper's patterns count no events");
        Declined.when(pattern.keep() == Body.Keep.LAST, "Esper has nothing like KEEP LAST");
        List<Body.Link> links = links(pattern);
        if (links.contains(Body.Link.STRICT)) {
            Declined.when(links.stream().distinct().count() > 1, "Esper cannot mix STRICT with other links");
            StrictPatterns.translate(out, pattern);
            return;
        }
        boolean branches = links.contains(Body.Link.ANY);
        // An attempt that never branches has one match at most, so ONCE changes nothing.
        Declined.when(pattern.afterMatch() != null && (pattern.afterMatch() != Body.AfterMatch.ONCE || branches),
                "a match of an Esper pattern ends no other attempts in this way");
        Declined.when(pattern.keep() == Body.Keep.FIRST && branches, "Esper's `every (..)` restarts after one match");
        new Patterns(out, pattern).add();
    }

    /** The links under which an attempt can wait. */
    private static List<Body.Link> links(Body.Pattern pattern) {
        List<Body.Link> links = new ArrayList<>();
        for (int place = 0; place < pattern.steps().size(); place++) {
            Body.Step step = pattern.steps().get(place);
            if (place > 0) {
                links.add(step.link());
            }
            if (step.max() == null || step.max() > 1) {
                links.add(step.repeatLink());
            }
        }
        return links;
    }

    private void add() {
        Declined.when(pattern.steps().get(0).shape() != Body.Shape.REPEAT,
                "Esper begins no attempt at each event of a group");
        List<String> parts = new ArrayList<>();
        pattern.steps().forEach(step -> parts.addAll(step(step)));
        List<String> sequence = new ArrayList<>(parts.subList(0, 1));
        if (parts.size() > 1) {
            sequence.add(limited(String.join("\n  -> ", parts.subList(1, parts.size()))));
        }
        Stamp stamp = lastEvent.withTarget(target());
        if (!pattern.absent().isEmpty()) {
            String end = FIRST_TAG + "._time + " + Epl.number(pattern.within().amount());
            sequence.add(absence(end));
            stamp = Stamp.closing(end, stamp.target());
        }
        String whole = (keepsFirst ? "every (%s)" : "every %s").formatted(String.join("\n  -> ", sequence));
        Scope match = scope(null);
        out.addResults(partitionContext(), match.writeAll(pattern.items()), stamp,
                "pattern [" + whole + "]" + Epl.clause("where", match.write(pattern.filter())));
    }

    private String limited(String rest) {
        if (pattern.within() == null) {
            return rest;
        }
        out.useClock();
        return "((" + rest + ") where timer:within(" + Epl.period(pattern.within().amount()) + "))";
    }

    private String absence(String end) {
        out.useClock();
        StringBuilder text =
                new StringBuilder("(" + Epl.timer(end + " - " + lastEvent.time(), pattern.within().amount()));
        pattern.absent().forEach(atom -> text.append(" and not ").append(filter(atom, null)));
        return text.append(")").toString();
    }

    /** One part for each event of a repeat, or one for a group. */
    private List<String> step(Body.Step step) {
        if (step.shape() != Body.Shape.REPEAT) {
            return List.of(group(step));
        }
        Declined.when(!step.hasFixedCount(), "Esper's repeats give one match, and not one for each length");
        Declined.when(step.min() > Bindings.MOST_TAGS - tagCount, "the pattern has too many events to spell out");
        List<String> parts = new ArrayList<>();
        int atom = step.atoms().get(0);
        for (int turn = 0; turn < step.min(); turn++) {
            boolean isAny = tagCount > 0 && (turn == 0 ? step.link() : step.repeatLink()) == Body.Link.ANY;
            String guards = turn == 0 ? guards(step, isAny) : "";
            String filter = filter(atom, null);
            String tag = bind(atom);
            String event = isAny ? "(every " + tag + "=" + filter + ")" : tag + "=" + filter;
            parts.add(guards.isEmpty() ? event : "(" + event + guards + ")");
            lastAtoms = step.atoms();
            lastEvent = Stamp.of(tag + ".", streamOf(atom));
        }
        return parts;
    }

    /** An event that fits both a NOT and the step is bound, so the NOT leaves those out. */
    private String guards(Body.Step step, boolean isAny) {
        int atom = step.atoms().get(0);
        StringBuilder text = new StringBuilder();
        for (int guard : step.guards()) {
            String missesStep = null;
            if (sourceOf(guard).equals(sourceOf(atom))) {
                Declined.when(isAny, "Esper has no order for an event that fits both a `not` and an `every`");
                String fits = scope(atom).write(pattern.atoms().get(atom).condition());
                missesStep = fits == null ? "false" : "(not coalesce(" + fits + ", false))";
            }
            text.append(" and not ").append(filter(guard, missesStep));
        }
        return text.toString();
    }

    private String group(Body.Step step) {
        List<Integer> atoms = step.atoms();
        Declined.when(step.link() != Body.Link.NEXT || !step.guards().isEmpty(),
                "the adapter has no EPL for a group after ANY or NOT");
        Declined.when(atoms.stream().map(this::sourceOf).distinct().count() < atoms.size(),
                "in Esper, one event can fill several atoms of a group");
        boolean needsAll = step.shape() == Body.Shape.ALL_OF;
        Declined.when(needsAll && atoms.stream().anyMatch(this::readsPrevious), NO_ORDER_IN_GROUP);
        List<String> filters = atoms.stream().map(atom -> filter(atom, null)).toList();
        List<String> events = new ArrayList<>();
        List<Stamp> stamps = new ArrayList<>();
        for (int place = 0; place < atoms.size(); place++) {
            String tag = bind(atoms.get(place));
            events.add(tag + "=" + filters.get(place));
            stamps.add(Stamp.of(tag + ".", streamOf(atoms.get(place))));
        }
        lastAtoms = atoms;
        lastEvent = needsAll ? latest(stamps) : onlyOne(stamps);
        return "(" + String.join(needsAll ? " and " : " or ", events) + ")";
    }

    private boolean readsPrevious(int atom) {
        Expr condition = pattern.atoms().get(atom).condition();
        return condition != null && condition.contains(part -> part instanceof Expr.Previous);
    }

    /** Of the events of an OR, all but one are null. */
    private static Stamp onlyOne(List<Stamp> stamps) {
        return new Stamp(Bindings.firstPresent(stamps.stream().map(Stamp::time).toList()),
                Bindings.firstPresent(stamps.stream().map(Stamp::trigger).toList()), null);
    }

    /** Of events with the latest time, the last has the highest trigger. */
    private static Stamp latest(List<Stamp> stamps) {
        String time = Operators.applied("max", stamps.stream().map(Stamp::time).toList());
        List<String> triggers = stamps.stream()
                .map(stamp -> "(case when %s = %s then %s else -1L end)".formatted(stamp.time(), time, stamp.trigger()))
                .toList();
        return new Stamp(time, Operators.applied("max", triggers), null);
    }

    private String bind(int atom) {
        String tag = "_e" + tagCount++;
        tagsByAtom.computeIfAbsent(atom, each -> new ArrayList<>()).add(tag);
        return tag;
    }

    /** The events that fit an atom, and a further condition if that is not null. */
    private String filter(int atom, String further) {
        List<String> conditions = new ArrayList<>();
        List<Integer> keys = pattern.atoms().get(atom).partitionBy();
        for (int key = 0; key < keys.size() && tagCount > 0 && !keepsFirst; key++) {
            String first = FIRST_TAG + "." + streamOf(0).property(pattern.atoms().get(0).partitionBy().get(key));
            conditions.add(Operators.sameKey(streamOf(atom).property(keys.get(key)), first,
                    streamOf(atom).type(keys.get(key))));
        }
        conditions.addAll(Arrays.asList(scope(atom).writeFilter(pattern.atoms().get(atom).condition()), further));
        return out.filtered(sourceOf(atom), Epl.allOf(conditions));
    }

    private String partitionContext() {
        if (!keepsFirst || pattern.atoms().get(0).partitionBy().isEmpty()) {
            return null;
        }
        List<String> partitions = new ArrayList<>();
        for (Body.Atom atom : pattern.atoms()) {
            EventStream stream = out.stream(atom.source());
            Declined.when(atom.partitionBy().stream().anyMatch(key -> stream.type(key) == Type.FLOAT),
                    "Esper's keyed contexts tell -0.0 from 0.0");
            List<String> keys = atom.partitionBy().stream().map(stream::property).toList();
            partitions.add(String.join(" and ", keys) + " from " + Epl.quoted(stream.name()));
        }
        String name = out.name("Partition");
        out.add("create context " + name + " partition by "
                + String.join(", ", partitions.stream().distinct().toList()));
        return name;
    }

    private String target() {
        String first = FIRST_TAG + "." + streamOf(0).target();
        List<String> tags = tagsByAtom.get(pattern.target());
        if (tags == null) {
            return first;
        }
        return "coalesce(%s.%s, %s)".formatted(tags.get(0), streamOf(pattern.target()).target(), first);
    }

    /** For the condition of an atom, or for a whole match if that is null. */
    private Scope scope(Integer candidate) {
        return leaf -> {
            if (leaf instanceof Expr.Bound bound) {
                return lastBound(bound.slot(), bound.attribute(), bound.type());
            }
            if (leaf instanceof Expr.Previous previous) {
                Declined.when(lastAtoms.size() > 1, NO_ORDER_IN_GROUP);
                Integer attribute = lastAtoms.isEmpty() ? null : previous.attributes().get(lastAtoms.get(0));
                return attribute == null
                        ? Epl.nullOf(leaf.type())
                        : lastBound(lastAtoms.get(0), attribute, leaf.type());
            }
            if (leaf instanceof Expr.Aggregate aggregate) {
                Scope event = Scope.of(streamOf(aggregate.atom()));
                List<String> tags = tagsByAtom.getOrDefault(aggregate.atom(), List.of());
                return Bindings.aggregate(aggregate, tags, tag -> part -> tag + "." + event.leaf(part));
            }
            return Scope.of(streamOf(candidate)).leaf(leaf);
        };
    }

    private String lastBound(int atom, int attribute, Type type) {
        List<String> tags = tagsByAtom.get(atom);
        return tags == null ? Epl.nullOf(type) : tags.get(tags.size() - 1) + "." + streamOf(atom).property(attribute);
    }

    private Source sourceOf(int atom) {
        return pattern.atoms().get(atom).source();
    }

    private EventStream streamOf(int atom) {
        return out.stream(sourceOf(atom));
    }
}
