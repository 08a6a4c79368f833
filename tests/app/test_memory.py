import gc
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest

from core import InputError
from core.data import load
from core.importing import Upload, read_table
from core.metrics import Metric
from core.spec import Spec
from ui import loading, memory

MB = memory.MEGABYTE


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    """64 GB, in no container, running an idle server."""
    monkeypatch.delenv("TRIMTAB_MEMORY_MB", raising=False)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_sources", type(memory._sources)())
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=64_000 * MB))
    monkeypatch.setattr("psutil.Process.memory_info", lambda _: SimpleNamespace(rss=200 * MB))
    memory.budget.cache_clear()
    yield
    memory.budget.cache_clear()


@pytest.mark.parametrize(
    ("own", "limits", "megabytes"),
    [
        ("0::/", {}, 32_000),
        ("0::/", {"memory.max": "max"}, 32_000),
        ("0::/", {"memory.max": "2700000000"}, 690),
        ("0::/", {"memory.max": "512000000"}, 512),
        ("0::/pods/app", {"pods/memory.max": "8000000000", "pods/app/memory.max": "max"}, 4000),
        ("4:memory:/docker/1", {"memory/memory.limit_in_bytes": "1000000000"}, 690),
    ],
)
def test_the_budget_follows_the_machine_and_its_container(tmp_path, own, limits, megabytes):
    for name, content in (limits | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert memory.budget() == megabytes * MB


def test_all_visitors_data_counts_until_it_is_let_go(monkeypatch):
    monkeypatch.setenv("TRIMTAB_MEMORY_MB", "400")
    large, held = [Upload("large.csv", b"group,value\n" + b"A,1\nB,2\n" * 100_000)], []
    with pytest.raises(InputError, match="memory"):
        for _ in range(50):
            held.append(memory.read(large))
    assert held[1:] and memory.IDLE_SERVER + sum(source.cost for source in held) <= 400 * MB
    assert memory.read([Upload("small.csv", b"group,value\nA,1\nB,2\n")]).files == ("small.csv",)
    held.pop()
    gc.collect()
    assert memory.read(large).files == ("large.csv",)


def test_further_metrics_count_too(monkeypatch):
    monkeypatch.setenv("TRIMTAB_MEMORY_MB", "400")
    source = memory.read([Upload("large.csv", b"group,value\n" + b"A,1\nB,2\nA,4\nB,9\n" * 100_000)])
    few, many = (
        load(source, Spec(metrics=[Metric("value", name=f"m{place}") for place in range(count)]))
        for count in (2, 20)
    )
    before = memory.room()
    assert memory.admitted(few) is few
    assert memory.room() < before
    with pytest.raises(InputError, match="so many metrics"):
        memory.admitted(many)


@pytest.mark.parametrize(("spare", "kept"), [(0.5, 1), (1.5, 2), (3.5, 4)])
def test_metrics_that_nobody_asked_for_give_way(monkeypatch, spare, kept):
    users = "user_id,group\n" + "".join(f"{user},{'AB'[user % 2]}\n" for user in range(1000))
    orders = "user_id,revenue\n" + "".join(f"{user},{user}.5\n" for user in range(100))
    whole = load(memory.read([Upload("users.csv", users.encode()), Upload("orders.csv", orders.encode())]))
    monkeypatch.setattr(memory, "room", lambda: int(spare * 1000 * memory.METRIC_BYTES_PER_ROW))
    admitted = memory.admitted(whole)
    assert len(whole.spec.metrics) == 4 and admitted.spec.metrics == whole.spec.metrics[:kept]
    assert admitted.asked == whole.asked
    assert memory.has_room_for_a_metric(admitted) == (spare > 1)
    with memory._reading:
        assert memory.has_room_for_a_metric(admitted)


def test_an_uploads_bytes_are_let_go_before_its_rows_are_worked_on(monkeypatch):
    uploads, held = [Upload("small.csv", b"group,value\nA,1\nB,2\n")], []
    upload = weakref.ref(uploads[0])
    monkeypatch.setattr(loading, "open_source", lambda *_: held.append(upload()))
    loading.open_uploads(uploads)
    assert held == [None]


def test_a_claim_waits_for_another_visitors_upload_and_is_not_refused(monkeypatch):
    monkeypatch.setenv("TRIMTAB_MEMORY_MB", "690")
    claims = []

    def claim():
        with memory.reserved(100 * MB):
            return "granted"

    def slow_reading(uploads, memory):
        claims.append(pool.submit(claim))
        wait(claims, 0.2)
        return read_table(uploads, memory=memory)

    monkeypatch.setattr(memory, "read_table", slow_reading)
    with ThreadPoolExecutor(1) as pool:
        memory.read([Upload("small.csv", b"group,value\nA,1\nB,2\n")])
    assert claims[0].result() == "granted"


def test_a_download_that_does_not_fit_is_refused(monkeypatch):
    monkeypatch.setenv("TRIMTAB_MEMORY_MB", "400")
    loaded = load(memory.read([Upload("large.csv", b"group,value\n" + b"A,1\nB,2\nA,4\nB,9\n" * 250_000)]))
    before = memory.room()
    with memory.for_download(loaded, is_zipped=False):
        assert memory.room() < before
    monkeypatch.setattr("psutil.Process.memory_info", lambda _: SimpleNamespace(rss=380 * MB))
    with pytest.raises(InputError, match="so large a download"), memory.for_download(loaded, is_zipped=False):
        pass
