"""Streams and queries. The contract's queries.wit says what each part means."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple


class ValueType(IntEnum):
    """With the numbers that columns carry."""

    INT = 0
    FLOAT = 1
    TEXT = 2
    BOOLEAN = 3


class Field(NamedTuple):
    name: str
    type: ValueType


class Stream(NamedTuple):
    name: str
    fields: list[Field]


class Source(NamedTuple):
    """A raw stream by its number, or the results of a query by its id. These sort as queries see them."""

    is_derived: bool
    number: int

    @staticmethod
    def of(source: dict[str, int]) -> "Source":
        case, number = case_of(source)
        return Source(case == "Derived", number)


def case_of(variant: str | dict[str, Any]) -> tuple[str, Any]:
    """The name of a variant's case, and its payload or None."""
    return (variant, None) if isinstance(variant, str) else next(iter(variant.items()))


def read_fields(fields: list[dict[str, str]]) -> list[Field]:
    return [Field(field["name"], ValueType[field["value_type"].upper()]) for field in fields]


@dataclass(frozen=True)
class Expr:
    """An expression, as a tree.

    `kind` is the name of an operator, such as `Add` or `IsNull`, or else of the operation's case.

    | kind       | `operands`                                  | `detail`                        |
    |------------|---------------------------------------------|---------------------------------|
    | `Literal`  |                                             | the value                       |
    | `Current`  |                                             | a field's place; None for time  |
    | `Bound`    |                                             | the slot, and such a place      |
    | `InList`   | the needle, then the items                  |                                 |
    | `CaseWhen` | each condition and outcome, then the `ELSE` |                                 |
    | `Call`     | the arguments                               | the function's name             |
    | any other  | as the contract has them                    | the payload, as JSON            |
    """

    kind: str
    type: ValueType
    operands: tuple["Expr", ...] = ()
    detail: Any = None


class Query:
    """A checked query. `body` and `aggregates` are JSON, whose places in `nodes` are for `expr`."""

    def __init__(self, query: dict[str, Any]) -> None:
        self.id: int = query["id"]
        self.name: str = query["name"]
        self.text: str = query["text"]
        self.own_text: str | None = query["own_text"]
        self.columns = read_fields(query["columns"])
        self.kind, self.body = case_of(query["body"])
        self.aggregates: list[dict[str, Any]] = query["aggregates"]
        self.emit: bool = query["emit"]
        self.start_ns: int | None = query["start"]
        self.stop_ns: int | None = query["stop"]
        self._nodes: list[Expr] = []
        # A node's operands come before it.
        for node in query["nodes"]:
            self._nodes.append(self._read_node(node))

    def expr(self, place: int) -> Expr:
        return self._nodes[place]

    def sees(self, time_ns: int) -> bool:
        """Whether the time is within the query's `start` and `stop`."""
        has_started = self.start_ns is None or self.start_ns <= time_ns
        return has_started and (self.stop_ns is None or time_ns < self.stop_ns)

    def _read_node(self, node: dict[str, Any]) -> Expr:
        kind, part = case_of(node["operation"])
        places: list[int] = []
        detail = None
        match kind:
            case "Literal" | "Current":
                _, detail = case_of(part)
            case "Bound":
                detail = (part["slot"], case_of(part["attribute"])[1])
            case "Unary":
                kind, places = part["operator"], [part["operand"]]
            case "Binary":
                kind, places = part["operator"], [part["left"], part["right"]]
            case "InList":
                places = [part["needle"], *part["items"]]
            case "CaseWhen":
                places = [arm[key] for arm in part["arms"] for key in ("condition", "outcome")]
                places.append(part["otherwise"])
            case "Coalesce":
                places = part
            case "Call":
                detail, places = part["function"], part["arguments"]
            case _:
                detail = part
        operands = tuple(self._nodes[place] for place in places)
        return Expr(kind, ValueType[node["value_type"].upper()], operands, detail)
