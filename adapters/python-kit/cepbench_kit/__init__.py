"""Write a cepbench engine as a program: subclass `Engine` or `OrderedEngine`, and call `serve`."""

from .batch import Batch, Column, Event, Table, Value
from .engine import Accepted, Declined, Description, Engine, OrderedEngine
from .program import serve
from .query import Expr, Field, Query, Source, Stream, ValueType, case_of
from .results import NO_TRIGGER, Result, Results

__all__ = [
    "NO_TRIGGER",
    "Accepted",
    "Batch",
    "Column",
    "Declined",
    "Description",
    "Engine",
    "Event",
    "Expr",
    "Field",
    "OrderedEngine",
    "Query",
    "Result",
    "Results",
    "Source",
    "Stream",
    "Table",
    "Value",
    "ValueType",
    "case_of",
    "serve",
]
