"""Connects to a database by its URL, to read and nothing else."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import ParseResult, parse_qsl, unquote, urlparse

from ..errors import InputError
from ..formats import quoted
from . import passwords
from .engine import Unreachable, first_line
from .table import RemoteTable

URL_VARIABLE = "TRIMTAB_DATABASE_URL"
EXAMPLE = "postgresql://user:password@host/database"
SECONDS_TO_CONNECT = 10
# So that a server which has gone silent is given up after a minute, and not after hours.
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
DEFAULTS: dict[str, dict[str, Any]] = {"postgres": {"connect_timeout": SECONDS_TO_CONNECT, **KEEPALIVES}}
READ_ONLY: dict[str, dict[str, Any]] = {
    "duckdb": {"read_only": True},
    "snowflake": {"create_object_udfs": False},
}


@dataclass(frozen=True, repr=False)
class Address:
    """A URL that never shows."""

    parts: ParseResult

    @classmethod
    def of(cls, url: str) -> Address:
        """A password with a bare / or # would be taken for a host or a port, and be shown or sent as one."""
        try:
            parts = urlparse(url.strip())
            is_sound = re.match(passwords.URL, url.strip()) and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or (parts.netloc and "@" in parts.path + parts.query) or "#" in url:
            raise InputError(
                f"The database's URL must look like {EXAMPLE}. "
                "In a password, write @ as %40, / as %2F, # as %23, ? as %3F and brackets as %5B and %5D."
            )
        # Ibis would read a plus in the password as a space.
        return cls(parts._replace(netloc=parts.netloc.replace("+", "%2B")))

    @property
    def kind(self) -> str:
        return self.parts.scheme.partition("+")[0].replace("postgresql", "postgres")

    @property
    def passwords(self) -> tuple[str, ...]:
        written = self.parts.password or ""
        return (written, unquote(written), *passwords.among(dict(parse_qsl(self.parts.query))))

    def connect(self) -> Any:
        import ibis

        url = f"{self.kind}://{self.parts.netloc}{self.parts.path}?{self.parts.query}"
        if self.kind == "sqlite" and not Path(self.parts.netloc + self.parts.path).is_file():
            raise FileNotFoundError("There is no such file")  # SQLite would make one
        settings = (
            DEFAULTS.get(self.kind, {}) | dict(parse_qsl(self.parts.query)) | READ_ONLY.get(self.kind, {})
        )
        backend = ibis.connect(url, **settings)
        if self.kind == "postgres":
            backend.con.read_only = True
        return backend


class Database:
    def __init__(self, url: str) -> None:
        address = Address.of(url)
        if address.kind == "databricks":
            raise InputError(
                "Ibis makes a volume when it connects to Databricks, and Trimtab only reads. "
                "In Python, give build_report an Ibis table or a Spark DataFrame."
            )
        try:
            from .ibis_engine import engine_on

            self._engine = engine_on(address.connect(), address.connect)
        except ImportError:
            raise InputError(
                f"Reading from this database needs an extra: pip install 'ibis-framework[{address.kind}]'"
            ) from None
        except Exception as error:
            raise Unreachable(
                f"Cannot connect to the database: {first_line(error, address.passwords)}"
            ) from None
        self._engine.passwords += address.passwords

    def __repr__(self) -> str:
        return f"Database({self._engine.name})"

    def table(self, name: str) -> RemoteTable:
        """`name` may be `schema.table`, or `catalog.schema.table`."""
        from ibis.common.exceptions import TableNotFound

        if re.match(passwords.URL, name):
            raise InputError("The table's name is a URL. Give a name such as users.")
        *place, last = name.split(".")
        with self._engine.asking(name):
            try:
                native = self._engine.backend.table(
                    last, database=place[0] if len(place) == 1 else tuple(place) or None
                )
            except TableNotFound:
                raise InputError(
                    f"The database has no table {quoted(name)} that this user may read. "
                    "Mind the case, and name one in another schema as schema.table."
                ) from None
        return RemoteTable(self._engine, native, name)
