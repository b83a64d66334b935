import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from qsift import studies
from qsift.errors import InputError

COMMAND = [sys.executable, "-m", "qsift", "run", "toy.toml", "--out", "out", "--no-report"]


def run(path, **options):
    summary = studies.run_study(studies.load_study(path), "out", **{"jobs": 1} | options)
    return summary.ran, summary.reused, summary.failed


def values():
    return studies.load_results("out")["value"].tolist()


def expected(sizes=(1, 2, 3), seeds=2):
    return [size * 1000 + seed + 1 for size in sizes for seed in range(seeds)]


def stored():
    try:
        return len(studies.load_results("out"))
    except InputError:
        return 0


def test_running_again_does_only_what_is_missing(toy):
    assert run(toy()) == (6, 0, 0)
    assert run(toy()) == (0, 6, 0)
    assert run(toy("size = [4, 1, 2, 3]\nrate = 1", seeds=3)) == (6, 6, 0)
    assert values() == expected((4, 1, 2, 3), 3)


def test_results_outside_a_smaller_grid_are_kept(toy):
    run(toy())
    run(toy("size = 2"))
    assert values() == expected([2])
    assert run(toy()) == (0, 6, 0)


def test_changed_data_makes_new_tasks(toy):
    path = toy("size = 1\ndata = 'data.csv'")
    for content, counts in [("a", (2, 0, 0)), ("b", (2, 0, 0)), ("a", (0, 2, 0))]:
        Path("data.csv").write_text(content)
        assert run(path) == counts


def test_a_failed_task_is_recorded_and_retried(toy, cli):
    Path("broken").touch()
    first = cli("run", toy(), "--out", "out", "--jobs", 1, "--json")
    assert (first.code, first.json["errors"]) == (1, {"RuntimeError: size 2 is broken": 2})
    assert "size 2 is broken" in Path("out/report.html").read_text()
    Path("broken").unlink()
    second = cli("run", toy(), "--out", "out", "--jobs", 1, "--json")
    assert (second.code, second.json["ran"], second.json["reused"]) == (0, 2, 4)
    assert values() == expected()


def test_a_second_run_on_the_same_folder_is_told_so(toy):
    with pytest.raises(InputError, match="another run is using out"):
        run(toy(), progress=lambda done, total: run(toy()))
    assert run(toy()) == (5, 1, 0)


def test_a_killed_worker_gives_a_clear_error_and_two_workers_give_the_same_results(toy):
    toy()
    Path("fatal").touch()
    first = subprocess.run([*COMMAND, "--jobs", "2"], capture_output=True, text=True)
    assert (first.returncode, "a worker was killed" in first.stderr) == (2, True)
    subprocess.run([*COMMAND, "--jobs", "2"], check=True)
    assert values() == expected()


def test_twenty_kills_end_in_the_results_of_an_unbroken_run(toy):
    path = toy("size = [1, 2, 3]", seeds=4000)
    moments = random.Random(0)
    log = Path("out/study.sqlite-wal")
    counts = []
    for _ in range(20):
        process = subprocess.Popen([*COMMAND, "--jobs", "1"])
        while process.poll() is None and not log.exists():
            time.sleep(0.001)
        time.sleep(moments.uniform(0, 0.15))
        process.kill()
        process.wait()
        counts.append(stored())
    assert counts == sorted(counts)
    assert any(0 < count < 12_000 for count in counts)
    assert run(path)[:2] == (12_000 - counts[-1], counts[-1])
    assert values() == expected(seeds=4000)


def test_ctrl_c_stops_the_workers_and_keeps_finished_tasks(toy):
    toy("size = 1\npause = [0, 600]", seeds=2)
    process = subprocess.Popen(
        [*COMMAND, "--jobs", "2"], stderr=subprocess.PIPE, start_new_session=True
    )
    while process.poll() is None and (stored() < 2 or len(list(Path().glob("paused-*"))) < 2):
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert (process.returncode, b"Traceback" in errors, stored()) == (130, False, 2)


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(toy):
    path = toy(seeds=200)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    stopped = subprocess.run(
        [*COMMAND, "--jobs", "1"], preexec_fn=small_disk, capture_output=True, text=True
    )
    assert (stopped.returncode, "disk may be full" in stopped.stderr) == (2, True)
    kept = values()
    assert kept == expected(seeds=200)[: len(kept)] != []
    assert run(path) == (600 - len(kept), len(kept), 0)


def test_dask_gives_the_same_results_though_it_loses_a_worker(toy):
    from distributed import LocalCluster

    Path("fatal").touch()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        counts = run(toy(seeds=10), jobs=None, scheduler=cluster.scheduler_address)
    assert not Path("fatal").exists()
    assert (counts, values()) == ((30, 0, 0), expected(seeds=10))


def test_format_1_opens_and_resumes(toy):
    Path("out").mkdir()
    with closing(sqlite3.connect("out/study.sqlite")) as connection:
        connection.executescript((Path(__file__).parent / "format_1.sql").read_text())
    assert values() == expected([1])
    assert run(toy()) == (4, 2, 0)


def test_foreign_files_are_refused_and_left_alone(toy):
    run(toy())
    with closing(sqlite3.connect("out/study.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer qsift"):
        run(toy())
    Path("out/study.sqlite").write_text("my notes " * 50)
    with pytest.raises(OSError, match="not a database"):
        run(toy())
    assert Path("out/study.sqlite").read_text() == "my notes " * 50
