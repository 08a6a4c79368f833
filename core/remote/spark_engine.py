"""Spark, through its DataFrames."""

import weakref
from contextlib import suppress
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types

from .engine import LONGEST_INTEGER, Engine, first_line, key_at

NESTED = (types.ArrayType, types.MapType, types.StructType, types.UserDefinedType)


class Spark(Engine):
    name = "Spark"

    def plain(self, native: DataFrame) -> tuple[list[str], DataFrame]:
        fields = native.schema.fields
        places = [place for place, field in enumerate(fields) if not isinstance(field.dataType, NESTED)]
        columns = [
            _as_plain(functions.col(f"given{place}"), fields[place].dataType).alias(key_at(number))
            for number, place in enumerate(places)
        ]
        renamed = native.toDF(*(f"given{place}" for place in range(len(fields))))
        return [fields[place].name for place in places], renamed.select(*columns)

    def with_bucket(self, native: DataFrame, column: str, buckets: int, name: str) -> DataFrame:
        return native.withColumn(name, functions.pmod(functions.xxhash64(column), functions.lit(buckets)))

    def with_log(self, native: DataFrame, column: str) -> DataFrame:
        return native.withColumn(column, functions.log(column))

    def fetch(self, native: DataFrame) -> pa.Table:
        return native.toArrow()

    def can_join(self, native: DataFrame, other: DataFrame) -> bool:
        return native.sparkSession is other.sparkSession

    def kept(self, native: DataFrame) -> DataFrame:
        if not native.is_cached:
            weakref.finalize(self, _release, native.persist()).atexit = False
        return native

    def explain(self, error: Exception, title: str) -> str:
        cause: Any = getattr(error, "java_exception", error)
        while hasattr(cause, "getCause") and cause.getCause() is not None:
            cause = cause.getCause()
        return f"Spark could not read {title}: {first_line(cause)}"


def _release(cached: DataFrame) -> None:
    with suppress(Exception):  # the session may have ended, and taken the cache with it
        cached.unpersist()


def _as_plain(column: Column, kind: types.DataType) -> Column:
    match kind:
        case types.IntegralType():
            return column.cast("long")
        case types.DecimalType() if not kind.scale:
            return column.cast("long") if kind.precision <= LONGEST_INTEGER else column
        case types.FractionalType():
            return functions.nanvl(column.cast("double"), functions.lit(None).cast("double"))
        case types.TimestampType():  # a cast would give the session's local time
            epoch = functions.lit("1970-01-01").cast("timestamp_ntz")
            return functions.timestamp_add("MICROSECOND", functions.unix_micros(column), epoch)
        case types.DayTimeIntervalType():
            return column.cast("interval second").cast("decimal(24, 6)").cast("double")
        case types.BinaryType():
            return functions.lower(functions.hex(column))
        case types.BooleanType() | types.DateType() | types.TimestampNTZType():
            return column
    return column.cast("string")
