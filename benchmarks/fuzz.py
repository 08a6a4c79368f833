"""Seeded fuzzing of Trimtab's own parsers. Any outcome but a result or an `InputError` is a fault.

Run as `python -m benchmarks.fuzz [--cases N] [--first SEED] [files] [saved] [links]`.
"""

import argparse
import base64
import gzip
import io
import json
import random
import re
import sys
import traceback
import warnings
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from core import InputError, build_report, from_link, to_html, to_json, to_link, to_text
from core.data import EXAMPLES, load, load_example
from core.importing import Upload, read_table
from core.reading import Reading
from core.saved import from_toml, to_toml

ROOT = Path(__file__).parent.parent
PIECES = [
    *'019,,;.\t\n\n\n\r" -#%(eAé{}[|:£\0',
    *("Total", "Max", "group", "count", "user_id", "date", "nan", "1.200", "1,5", "sep=^\n", "^", "1e999"),
    *("0:02:15", "01/02/2024", "5 Mär 2024", "45376", "99:99", "9" * 30, "１２", "true", "$", "\ufeff", '""'),
]
ODD_VALUES = [
    0,
    -1,
    1,
    2,
    21,
    10**30,
    1e308,
    -1e308,
    1e-320,
    0.5,
    "",
    "x" * 300,
    "\0",
    True,
    [],
    [[]],
    [0],
    {},
]
SAVED_CHOICES = [
    {},
    {"keep_lines": [2]},
    {"visitors": [9000, 9000]},
    {"window_days": 7},
    {"columns": [1, 2]},
    {},
]
READINGS = [
    *[Reading()] * 6,
    *(Reading(header=choice) for choice in (True, False)),
    *(Reading(decimal=mark, day_first=mark == "comma") for mark in ("point", "comma")),
    *(Reading(encoding=name) for name in ("utf-8", "utf-16", "cp1251", "idna", "\0")),
    Reading(keep_lines=(1, 2)),
]


def spliced(draw, content):
    content = bytearray(content)
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(content) + 1)
        piece = draw.choice(
            [draw.randbytes(1), draw.choice(PIECES).encode(), content[start // 2 : start][:30]]
        )
        content[start : start + draw.randint(0, 3)] = piece
    return bytes(content)


def repacked(draw, content):
    """A zip archive, such as a workbook, with one member altered under a checksum that fits."""
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(output, "w") as new:
        victim = max(old.namelist(), key=lambda name: draw.random() + ("sheet1" in name or "content" in name))
        for name in old.namelist():
            member = old.read(name)
            if name == victim:
                figure = draw.choice(list(re.finditer(rb'(?<=[>"A-Z])[0-9.]+(?=[<"])|$', member)))
                odd = draw.choice([b"0", b"-1", b"99999", b"1e300", b"4294967295"])
                member = draw.choice(
                    [member[: figure.start()] + odd + member[figure.end() :], spliced(draw, member)]
                )
            new.writestr(name, member)
    return output.getvalue()


@cache
def sample_files():
    frame = pd.DataFrame({"user_id": list("abcaef"), "group": list("ABBAAB"), "v": [1.5, 2, 30, 4, 5, 0]})
    frame = frame.assign(date=pd.date_range("2024-03-01", periods=6), took=timedelta(seconds=95))
    books = [io.BytesIO(), io.BytesIO()]
    for book, engine in zip(books, ("openpyxl", "odf"), strict=True):
        frame.to_excel(book, engine=engine)
    texts = [
        frame.to_csv(),
        frame.to_json(orient="records", lines=True, date_format="iso"),
        frame.to_json(orient="records", date_format="iso"),
        'Report\n\ng;v;note\nA;1,5 €;"two\nlines"\nB;1.200,00 €;\nA;3\nB;4;x\nTotal;9;\n',
        "sep=^\ng^v^day\nA^1^01/02/2024 1:05 PM\nB^2^13/02/2024\nA^3^\nB^4^5 Mar 24\n",
    ]
    parquets = [frame.to_parquet(compression=None), frame.to_parquet(use_dictionary=False)]
    return [*parquets, *(text.encode() for text in texts)], [book.getvalue() for book in books]


def files(draw):
    plain, books = sample_files()
    share = draw.random()
    if share < 0.35:
        content = "".join(draw.choices(PIECES, k=draw.randint(1, 60))).encode()
    elif share < 0.4:
        content = draw.choice([b"", b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b'{"']) + draw.randbytes(300)
    elif share < 0.45:
        content = repacked(draw, draw.choice(books))
    elif share < 0.5:
        content = spliced(draw, draw.choice([gzip.compress(draw.choice(plain), mtime=0), *books]))
    else:
        content = spliced(draw, draw.choice(plain))
    reading = draw.choice(READINGS)
    source = read_table([Upload("data", content, pasted=draw.random() < 0.2)], memory=300 * 2**20)
    for table in source.tables(reading):
        table.preview()
        for name in table.names:
            table.profile(name).kind  # noqa: B018
            for typed in (table.moments, table.labels, table.ids, table.text, table.is_blank):
                with suppress(InputError):
                    assert len(typed(name)) == table.size
            with suppress(InputError):
                assert len(table.numbers(name).values) == table.size
    assert all(np.isfinite(group.values).all() for group in load(source).experiment.groups)


@cache
def examples():
    return list(map(load_example, EXAMPLES))


def saved(draw):
    dataset = draw.choice(examples())
    content = msgspec.toml.decode(to_toml(dataset.spec))
    content["data"] |= draw.choice(SAVED_CHOICES)
    content["settings"] = draw.choice([{}, {"confidence": 0.9, "split": [1.0, 1.0], "planned_users": 9000}])
    content["where"] = draw.choice([[], [{"column": 2, "operator": "!=", "values": [3]}]])
    content["metrics"][0] |= draw.choice([{}, {"recipe": {"rule": "iqr", "parameters": {"k": 1.5}}}])
    if draw.random() < 0.2:
        text = spliced(draw, msgspec.toml.encode(content))
    else:
        text = msgspec.toml.encode(altered(draw, [content], ODD_VALUES, depth=2)[0])
    assert load(dataset.source, from_toml(text)).experiment.groups


@cache
def sample_links():
    stored = [path.read_text().strip() for path in sorted(ROOT.glob("tests/report/links/*.link"))]
    return stored + [to_link(build_report(dataset), "https://example.com") for dataset in examples()[:3]]


def altered(draw, value, others, depth=0):
    """The same lists and dicts with one part, at least `depth` down, replaced, dropped or doubled."""
    if depth <= 0 and (not (isinstance(value, dict | list) and value) or draw.random() < 0.1):
        alike = [other for other in others if type(other) is type(value)]
        alike += [value * 2, value[:-1]] if isinstance(value, list | str) else []
        return draw.choice(alike if alike and draw.random() < 0.8 else others)
    key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if depth <= 1 and draw.random() < 0.05:
        del value[key]
    else:
        value[key] = altered(draw, value[key], others, depth - 1)
    return value


def links(draw):
    """Alters what a link holds and seals it again, as the checksum would stop anything else."""
    link = draw.choice(sample_links())
    if draw.random() < 0.1:
        from_link(spliced(draw, link.encode()).decode(errors="replace"))
    address, version, payload = re.fullmatch(r"(.*[?&]r=)([0-9]+)\.([\w-]+)\.\w+", link).groups()
    words = max(ROOT.glob(f"core/link/words_[1-{version}].txt")).read_bytes()
    content = zlib.decompressobj(-15, zdict=words).decompress(base64.urlsafe_b64decode(payload + "=="))
    content = json.dumps(altered(draw, json.loads(content), [*ODD_VALUES, None])).encode()
    packer = zlib.compressobj(wbits=-15, zdict=words)
    payload = base64.urlsafe_b64encode(packer.compress(content) + packer.flush()).decode().rstrip("=")
    token = f"{version}.{payload}"
    report = from_link(f"{address}{token}.{zlib.crc32(token.encode()):08x}")
    to_text(report), to_json(report), to_html(report)


def main():
    targets = {target.__name__: target for target in (files, saved, links)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(targets))
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--first", type=int, default=0)
    given, faults = parser.parse_args(), set()
    warnings.simplefilter("error", RuntimeWarning)
    for name in given.targets:
        outcomes = Counter()
        for seed in range(given.first, given.first + given.cases):
            try:
                targets[name](random.Random(seed))
                outcomes["results"] += 1
            except InputError:
                outcomes["refusals"] += 1
            except Exception as error:
                outcomes["faults"] += 1
                last = [
                    at
                    for at in traceback.extract_tb(error.__traceback__)
                    if "site-packages" not in at.filename
                ][-1]
                if (
                    place := f"{Path(last.filename).parent.name}/{Path(last.filename).name}:{last.lineno}"
                ) not in faults:
                    print(f"{name}, seed {seed}: {place}: {error!r:.200}", flush=True)
                faults.add(place)
        print(f"{name}: {dict(outcomes)}", flush=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
