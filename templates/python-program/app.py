"""Answers selects over raw streams, one event at a time, and declines the rest."""

from dataclasses import dataclass

from cepbench_kit import (
    Accepted,
    Declined,
    Description,
    Event,
    OrderedEngine,
    Query,
    Result,
    Results,
    Source,
    Stream,
    serve,
)
from expression import Evaluator, evaluator


@dataclass
class Branch:
    """One branch of a `UNION ALL`; a plain select has just one."""

    query: Query
    stream: int
    condition: Evaluator | None
    items: list[Evaluator]

    def passes(self, event: Event) -> bool:
        is_seen = event.stream == self.stream and self.query.sees(event.time_ns)
        return is_seen and (self.condition is None or self.condition(event) is True)

    def result(self, event: Event) -> Result:
        return Result(event.time_ns, event.id, event.id, [item(event) for item in self.items])


class Selects(OrderedEngine):
    def __init__(self, streams: list[Stream], options: dict[str, str], results: Results) -> None:
        super().__init__(streams, options, results)
        self.branches: list[Branch] = []

    def add_query(self, query: Query) -> Accepted:
        if query.kind != "Select":
            raise Declined("it answers only selects")
        for branch in query.body:
            source = Source.of(branch["source"])
            if source.is_derived:
                raise Declined("it reads only raw streams")
            if branch["throttle"] is not None:
                raise Declined("it has no THROTTLE")
            condition = None if branch["filter"] is None else evaluator(query.expr(branch["filter"]))
            items = [evaluator(query.expr(item)) for item in branch["items"]]
            self.branches.append(Branch(query, source.number, condition, items))
        return Accepted()

    def remove_query(self, query_id: int) -> None:
        self.branches = [branch for branch in self.branches if branch.query.id != query_id]

    def advance(self, events: list[Event], watermark_ns: int) -> None:
        for branch in self.branches:
            self.results.emit(branch.query, [branch.result(event) for event in events if branch.passes(event)])


serve(Description("my-engine", "0.1.0", "Selects over raw streams, in Python"), Selects)
