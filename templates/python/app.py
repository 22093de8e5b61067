"""Answers selects over raw streams, one event at a time, and declines the rest."""

from dataclasses import dataclass, field

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.engine import Accepted, Description, SelfReport
from wit_world.imports.queries import Body_Select, Operation_Call, Query, Source_Raw, StreamSchema

from crashes import explain_crashes
from expression import Expression, compile_nodes
from layout import Event, Result, emit, read_batch


@dataclass
class Branch:
    """One branch of a `UNION ALL`; a plain select has just one."""

    query: Query
    stream: int
    condition: Expression | None
    items: list[Expression]

    def answer(self, events: list[Event]) -> list[Result]:
        start, stop, condition = self.query.start, self.query.stop, self.condition
        return [
            Result(event.time_ns, event.id, event.id, [item(event) for item in self.items])
            for event in events
            if (start is None or start <= event.time_ns)
            and (stop is None or event.time_ns < stop)
            and (condition is None or condition(event))
        ]


@dataclass
class State:
    branches: list[Branch] = field(default_factory=list)
    filter_steps: int = 0


# Each call from the host gets a new `Engine`, so what lasts between calls is kept here.
state = State()


class Engine(exports.Engine):
    def describe(self) -> Description:
        return Description(
            name="my-engine",
            version="0.1.0",
            summary="Selects over raw streams, in Python",
            options=[],
            baseline=False,
        )

    @explain_crashes
    def open(self, streams: list[StreamSchema], options: list[tuple[str, str]]) -> None:
        pass

    @explain_crashes
    def add_query(self, query: Query) -> Accepted:
        if not isinstance(query.body, Body_Select):
            raise Err("it answers only selects")
        for node in query.nodes:
            if isinstance(node.operation, Operation_Call):
                raise Err(f"it has no function `{node.operation.value.function}`")
        nodes = compile_nodes(query.nodes)
        for branch in query.body.value:
            if not isinstance(branch.source, Source_Raw):
                raise Err("it reads only raw streams")
            if branch.throttle is not None:
                raise Err("it has no THROTTLE")
            condition = None if branch.filter is None else nodes[branch.filter]
            items = [nodes[item] for item in branch.items]
            if query.emit:
                state.branches.append(Branch(query, branch.source.value, condition, items))
        return Accepted(translation=None, values_only=False)

    @explain_crashes
    def remove_query(self, id: int) -> None:
        state.branches = [branch for branch in state.branches if branch.query.id != id]

    @explain_crashes
    def push(self, batch: bytes) -> None:
        """Order cannot change what a select gives, so nothing waits for the watermark."""
        events_by_stream = read_batch(batch).events_by_stream
        for branch in state.branches:
            events = events_by_stream.get(branch.stream, [])
            emit(branch.query, branch.answer(events))
            state.filter_steps += len(events)

    @explain_crashes
    def finish(self) -> None:
        pass

    def statistics(self) -> SelfReport:
        return SelfReport(heap=None, counters=[("filter_steps", state.filter_steps)])
