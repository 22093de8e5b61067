"""DuckDB as an engine. It keeps every event, and answers when the input ends."""

import tempfile

import duckdb
import pyarrow as pa

from cepbench_kit import (
    Accepted,
    Batch,
    Column,
    Declined,
    Description,
    Engine,
    Query,
    Results,
    Source,
    Stream,
    ValueType,
    serve,
)

from . import arrow
from .expressions import MACROS, TYPES
from .statements import Translation, names, table_name

ROWS_PER_TABLE = 1 << 16
# It may reach no file and fetch no extension. One thread, as the other engines have.
SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,
    "temp_directory": tempfile.gettempdir(),
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "preserve_insertion_order": False,
}


class Adapter(Engine):
    def __init__(self, streams: list[Stream], options: dict[str, str], results: Results) -> None:
        super().__init__(streams, options, results)
        self.database = duckdb.connect(config=SETTINGS)
        self.database.execute("SET enable_external_access = false; SET enable_progress_bar = false;" + MACROS)
        self.queries: dict[int, tuple[Query, str]] = {}
        self.read_queries: set[int] = set()
        self.field_counts: dict[Source, int] = {}
        self.arrivals: list[list[pa.RecordBatch]] = [[] for _ in streams]
        for number, stream in enumerate(streams):
            self.create_table(Source(False, number), [field.type for field in stream.fields])

    def create_table(self, source: Source, types: list[ValueType]) -> None:
        self.field_counts[source] = len(types)
        columns = zip(names(len(types)), [*types, *[ValueType.INT] * 3], strict=True)
        definitions = ", ".join(f"{name} {TYPES[value_type]}" for name, value_type in columns)
        self.database.execute(f"CREATE TABLE {table_name(source)} ({definitions})")

    def add_query(self, query: Query) -> Accepted:
        if query.own_text is not None:
            raise Declined("the adapter runs no own text")
        translation = Translation(query, self.field_counts)
        statement = translation.statement()
        try:
            self.database.execute(f"DESCRIBE {statement}")
        except duckdb.Error as refusal:
            raise Declined(f"DuckDB refuses the SQL: {refusal}") from refusal
        self.create_table(Source(True, query.id), [column.type for column in query.columns])
        self.queries[query.id] = (query, statement)
        self.read_queries |= {source.number for source in translation.sources if source.is_derived}
        return Accepted(statement)

    def remove_query(self, query_id: int) -> None:
        """Its results are still owed at the end."""

    def push(self, batch: Batch) -> None:
        for table in batch.tables:
            columns = [arrow.to_arrow(column) for column in [*table.columns, table.times, table.ids, table.ids]]
            self.arrivals[table.stream].append(pa.RecordBatch.from_arrays(columns, names(len(table.columns))))

    def finish(self) -> None:
        for number, batches in enumerate(self.arrivals):
            if batches:
                self.insert(Source(False, number), pa.Table.from_batches(batches))
                batches.clear()
        for query_id, (query, statement) in sorted(self.queries.items()):
            answer = self.database.sql(statement).to_arrow_table()
            if query_id in self.read_queries:
                self.insert(Source(True, query_id), answer)
            for part in answer.to_batches(ROWS_PER_TABLE):
                self.emit(query, part)

    def insert(self, source: Source, rows: pa.Table) -> None:
        self.database.from_arrow(rows).insert_into(table_name(source))

    def emit(self, query: Query, rows: pa.RecordBatch) -> None:
        count = len(query.columns)
        arrays = rows.columns[count:] + rows.columns[:count]
        types = [ValueType.INT] * 3 + [column.type for column in query.columns]

        def between(start: int, end: int) -> list[Column]:
            return [arrow.from_arrow(kind, array[start:end]) for kind, array in zip(types, arrays, strict=True)]

        self.results.emit_columns(query, 0, rows.num_rows, between)


serve(Description("duckdb", duckdb.__version__, "DuckDB on one thread: SQL over the whole input, at its end"), Adapter)
