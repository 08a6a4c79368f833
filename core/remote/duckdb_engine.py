"""DuckDB, through relations."""

import threading

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from duckdb.sqltypes import DuckDBPyType

from .engine import LONGEST_INTEGER, Engine, key_at

INTEGERS = {"tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"}
LONG_INTEGERS = {"ubigint", "hugeint", "uhugeint"}
NESTED = {"list", "array", "struct", "map", "union", "variant", "geometry"}
AS_PLAIN = {
    "double": "nullif({}, 'NaN'::DOUBLE)",
    "float": "nullif({}::DOUBLE, 'NaN'::DOUBLE)",
    "boolean": "{}",
    "date": "{}",
    "timestamp with time zone": "make_timestamp(epoch_us({}))",
    "interval": "epoch({})",
    "blob": "lower(hex({}))",
}
TURN = threading.RLock()  # relations do not tell which connection they share


class DuckDB(Engine):
    name = "DuckDB"

    def __init__(self) -> None:
        super().__init__()
        self._turn = TURN

    def plain(self, native: Relation) -> tuple[list[str], Relation]:
        places = [place for place, kind in enumerate(native.types) if kind.id not in NESTED]
        columns = [
            f"{_as_plain(native.types[place]).format(f'#{place + 1}')} AS {key_at(number)}"
            for number, place in enumerate(places)
        ]
        return [native.columns[place] for place in places], native.project(", ".join(columns) or "*")

    def with_bucket(self, native: Relation, column: str, buckets: int, name: str) -> Relation:
        return native.project(f"*, (hash({identifier(column)}) % {buckets:d})::BIGINT AS {identifier(name)}")

    def with_log(self, native: Relation, column: str) -> Relation:
        return native.project(f"* REPLACE (ln({identifier(column)}) AS {identifier(column)})")

    def fetch(self, native: Relation) -> pa.Table:
        return native.to_arrow_table()

    def can_join(self, native: Relation, other: Relation) -> bool:
        try:
            native.set_alias("one").cross(other.set_alias("other"))
        except duckdb.Error:
            return False
        return True


def _as_plain(kind: DuckDBPyType) -> str:
    if kind.id == "decimal":
        size = dict(kind.children)
        if size["scale"]:
            return "{}::DOUBLE"
        return "{}::BIGINT" if int(str(size["precision"])) <= LONGEST_INTEGER else "{}"
    if kind.id in INTEGERS | LONG_INTEGERS:
        return "{}::BIGINT" if kind.id in INTEGERS else "{}::DECIMAL(38, 0)"
    return AS_PLAIN.get(kind.id, "{}::TIMESTAMP" if kind.id.startswith("timestamp") else "{}::VARCHAR")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
