"""Supervision and races, with real processes. Sleeps of an hour stand for work that never ends."""

import faulthandler
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest
from processes import HOUR, dead, eventually, hang, hang_with_children

from rs_sat.errors import EngineError, GaveUp, InputError, Location
from rs_sat.runtime import child, forkserver
from rs_sat.runtime.job import Job
from rs_sat.runtime.race import Entrant, Event, Race
from rs_sat.runtime.supervise import Limits, Run


@pytest.fixture(autouse=True)
def nothing_is_left():
    me = psutil.Process()
    before = set(me.children(recursive=True)), me.num_fds()
    yield
    forkserver.stop()
    assert set(me.children(recursive=True)) <= before[0]
    assert me.num_fds() <= before[1]


@pytest.fixture(params=["fork", "server", "spawn"])
def either_start(request, monkeypatch):
    monkeypatch.setattr(child, "CAN_FORK", request.param != "spawn")
    monkeypatch.setattr(child, "alone", lambda: request.param == "fork")


@pytest.fixture(params=["fork", "server"])
def either_fork(request, monkeypatch):
    monkeypatch.setattr(child, "alone", lambda: request.param == "fork")


def give(job, value):
    return value


def fail(job, error):
    raise error


def segfault(job):
    faulthandler.disable()
    os.kill(os.getpid(), signal.SIGSEGV)


def hog(job):
    ballast = b"x" * (200 << 20)
    time.sleep(HOUR)
    return ballast


def hog_in_a_child(job):
    job.known("so far")
    with Race(job, [Entrant("hog", hog)]) as race:
        race.next()


def converse(job):
    job.progress("starting")
    job.emit(job.seed)
    job.emit(job.ask("which?"))
    return job.remaining()


def shout(job):
    print("from Python", flush=True)
    os.write(1, b"from C\n")
    return "quiet"


def test_a_plain_job_keeps_what_it_is_told():
    job = Job(seed=3)
    job.progress("ignored")
    job.known(1)
    job.known(2)
    job.emit("item")
    assert (job.seed, job.remaining(), job.best, job.emitted) == (3, None, 2, ["item"])
    with pytest.raises(EngineError, match="nobody"):
        job.ask("which?")


def test_items_progress_and_questions_reach_the_caller(either_start):
    said = []
    with Run(converse, seed=7, limits=Limits(seconds=HOUR), progress=said.append, answer=str.upper) as run:
        assert list(run) == [7, "WHICH?"]
    assert said == ["starting"]
    assert run.stopped is None
    assert 0 < run.value < HOUR


def test_a_question_with_no_callback_is_an_error():
    with pytest.raises(EngineError, match="nobody"):
        Run(converse).wait()


def test_a_large_result_arrives_whole():
    assert Run(give, 7**1_000_000).wait() == 7**1_000_000


def test_progress_is_throttled_but_a_new_stage_always_shows():
    def chatter(job):
        for number in range(100_000):
            job.progress(f"{number:,} found")
        job.progress("checking")

    said = []
    Run(chatter, progress=said.append).wait()
    assert (said[0], said[-1]) == ("0 found", "checking")
    assert len(said) < 10_000


def test_a_worker_is_held_back_by_a_slow_caller():
    def flood(job):
        for number in range(1000):
            job.known(number)
            job.emit(bytes(1 << 20))

    others = set(psutil.Process().children())  # such as the fork server of an earlier test
    with Run(flood, limits=Limits(seconds=0.3)) as run:
        workers = set(psutil.Process().children(recursive=True)) - others
        assert eventually(lambda: all(dead(process.pid) for process in workers))
        assert len(list(run)) < 10
    assert run.stopped == "time"


def test_nothing_that_a_worker_prints_reaches_stdout(either_start, capfd):
    assert Run(shout).wait() == "quiet"
    assert capfd.readouterr().out == ""


def test_the_callers_buffered_output_is_written_once(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", (tmp_path / "log").open("w"))
    print("once")
    Run(shout).wait()
    sys.stdout.close()
    assert (tmp_path / "log").read_text() == "once\n"


def test_the_worker_is_set_up_for_solving(monkeypatch):
    def look(job):
        own_group = os.getpgrp() == os.getpid()
        return own_group, os.environ["OPENBLAS_NUM_THREADS"], sys.getrecursionlimit() >= 20_000, len(str(10**5000))

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    assert Run(look).wait() == (True, "1", True, 5001)
    assert "OPENBLAS_NUM_THREADS" not in os.environ


def test_our_own_errors_pass_through(either_start):
    with pytest.raises(InputError) as caught:
        Run(fail, InputError("bad", Location("a.yaml", 1, 2))).wait()
    assert str(caught.value) == "a.yaml:1:2: bad"


@pytest.mark.parametrize("debug", ["", "1"])
def test_a_bug_shows_its_traceback_only_on_request(debug, monkeypatch):
    monkeypatch.setenv("RS_SAT_DEBUG", debug)
    with pytest.raises(EngineError, match="KeyError: 'oops'") as caught:
        Run(fail, KeyError("oops")).wait()
    assert ("Traceback" in str(caught.value)) == bool(debug)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (segfault, "crashed with SIGSEGV"),
        (lambda job: os._exit(255), "exit status 255"),
        (lambda job: os.kill(os.getpid(), signal.SIGKILL), "killed by SIGKILL"),
        (lambda job: lambda: "cannot be pickled", "internal error"),
        (partial(fail, error=GaveUp("too big")), "no engine could answer: too big"),
    ],
)
def test_a_worker_that_gives_no_answer_is_an_engine_error(function, message, either_fork):
    with pytest.raises(EngineError, match=message):
        Run(function).wait()


def test_a_crashed_worker_takes_its_children_along(either_fork):
    with Run(hang_with_children) as run:
        pids = next(iter(run))
        os.kill(pids[0], signal.SIGKILL)
        with pytest.raises(EngineError):
            run.wait()
    assert not any(map(psutil.pid_exists, pids))


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("std::bad_alloc")])
def test_running_out_of_memory_is_a_stop(error):
    run = Run(fail, error)
    assert (run.wait(), run.stopped) == (None, "memory")


def test_the_time_limit_stops_native_code(either_start):
    run = Run(hang, limits=Limits(seconds=0.2))
    run.wait()
    assert run.stopped == "time"


def test_the_memory_limit_covers_grandchildren(either_fork):
    run = Run(hog_in_a_child, limits=Limits(megabytes=100))
    assert (run.wait(), run.stopped) == ("so far", "memory")


@pytest.fixture
def as_on_macos(monkeypatch):
    def refuse(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "memory_full_info", refuse)


def test_the_memory_limit_covers_grandchildren_whose_unshared_memory_is_secret(as_on_macos):
    run = Run(hog_in_a_child, limits=Limits(seconds=30, megabytes=100))
    assert (run.wait(), run.stopped) == ("so far", "memory")


def test_grandchildren_are_not_charged_for_the_callers_memory_then(as_on_macos):
    ballast = b"x" * (200 << 20)
    run = Run(hang_with_children, limits=Limits(seconds=1, megabytes=100))
    run.wait()
    assert run.stopped == "time" and ballast


def test_the_callers_own_memory_does_not_count():
    ballast = b"x" * (200 << 20)
    run = Run(lambda job: time.sleep(0.3) or len(ballast), limits=Limits(megabytes=100))
    assert (run.wait(), run.stopped) == (200 << 20, None)


def test_another_thread_can_cancel_and_even_zombies_are_gone(either_fork):
    cancel = threading.Event()
    with Run(hang_with_children, limits=Limits(cancel=cancel)) as run:
        for _ in run:
            threading.Thread(target=cancel.set).start()
    assert run.stopped == "interrupt"
    assert len(run.value) == 3
    assert not any(map(psutil.pid_exists, run.value))


def test_ctrl_c_ends_the_tree_and_keeps_what_is_known(either_fork):
    with pytest.raises(KeyboardInterrupt), Run(hang_with_children) as run:
        for _ in run:
            signal.default_int_handler(signal.SIGINT, None)
    assert run.stopped == "interrupt"
    assert not any(map(psutil.pid_exists, run.value))


@pytest.mark.parametrize(("number", "fork"), [(signal.SIGTERM, True), (signal.SIGKILL, True), (signal.SIGKILL, False)])
def test_no_worker_outlives_a_killed_caller(number, fork):
    script = f"""
from processes import hang_with_children
from rs_sat.runtime import child, supervise
child.CAN_FORK = {fork}
for pids in supervise.Run(hang_with_children):
    print("running", flush=True)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[1] / "support", stdout=subprocess.PIPE
    ) as caller:
        assert caller.stdout.readline() == b"running\n"
        family = [process.pid for process in psutil.Process(caller.pid).children(recursive=True)]
        caller.send_signal(number)
    assert len(family) == 4
    assert eventually(lambda: all(map(dead, family)))


def test_many_threads_can_run_workers_at_once():
    with Run(hang), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda number: Run(give, number).wait(), range(24))) == list(range(24))


def test_a_daemonic_process_can_run_workers():
    caller = multiprocessing.get_context("fork").Process(target=lambda: os._exit(Run(give, 42).wait()), daemon=True)
    caller.start()
    caller.join()
    assert caller.exitcode == 42
    caller.close()


def test_a_race_reports_how_each_entrant_ended(either_start):
    entrants = [
        Entrant("wins", partial(give, value=5)),
        Entrant("quits", partial(fail, error=GaveUp("too big"))),
        Entrant("swells", partial(fail, error=MemoryError())),
        Entrant("errs", partial(fail, error=ValueError("oops"))),
        Entrant("crashes", segfault),
    ]
    with Race(Job(), entrants) as race:
        events = {event.name: event for event in iter(race.next, None)}
        assert race.over
    kinds = {name: event.kind for name, event in events.items()}
    assert kinds == {"wins": "result", "quits": "gave-up", "swells": "gave-up", "errs": "failed", "crashes": "failed"}
    assert events["wins"].value == 5
    assert str(events["crashes"].value) == "the engine crashes crashed with SIGSEGV"


def test_a_race_raises_input_errors():
    entrants = [Entrant("slow", hang), Entrant("strict", partial(fail, error=InputError("bad")))]
    with pytest.raises(InputError, match="bad"), Race(Job(), entrants) as race:
        list(iter(race.next, None))


def test_a_delayed_entrant_starts_when_due_or_when_alone():
    job = Job()
    entrants = [Entrant("slow", hang), Entrant("late", lambda job: 2, HOUR), Entrant("soon", lambda job: 1, 0.1)]
    with Race(job, entrants) as race:
        assert {race.next()[:2], race.next()[:2]} == {("slow", "known"), ("soon", "result")}
        assert race.next(timeout=0.05) is None
        assert not race.over
        race.stop("slow")
        assert race.next() == Event("late", "result", 2)
        race.add(Entrant("added", lambda job: 3, HOUR))
        assert race.next() == Event("added", "result", 3)
        assert race.next() is None
    assert job.best is None


def test_a_race_forwards_all_but_what_is_known():
    def relay(job):
        with Race(job, [Entrant("inner", converse)]) as race:
            return race.next().kind

    said = []
    with Run(relay, seed=7, progress=said.append, answer=str.upper) as run:
        assert list(run) == [7, "WHICH?"]
    assert (said, run.value) == (["starting"], "result")


def test_stopping_an_entrant_ends_its_own_race():
    with Race(Job(), [Entrant("outer", hang_with_children)]) as race:
        pids = race.next().value
    assert eventually(lambda: all(map(dead, pids)))
