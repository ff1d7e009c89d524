"""Programs that have threads, each run as a script with no `__main__` guard."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from processes import dead, eventually

PRELUDE = f"""
import io, os, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
sys.path.append({str(Path(__file__).parents[1] / "support")!r})
import rs_sat
from rs_sat.runtime import child, forkserver
from rs_sat.runtime.supervise import Run

def refuse_to_fork(event, _):
    if event == "os.fork" and not child.alone():
        raise AssertionError("a process with threads was forked")

def start_thread():
    threading.Thread(target=time.sleep, args=[3600], daemon=True).start()

sys.addaudithook(refuse_to_fork)
"""
SUM = "types: {digit: 0..2}\nslots: {a: digit, b: digit}\nlabel: (a + b) % 2\n"


@pytest.fixture
def command(tmp_path):
    def command(script):
        (tmp_path / "program.py").write_text(PRELUDE + script)
        return [sys.executable, "-W", "error", str(tmp_path / "program.py")]

    return command


@pytest.fixture
def output(command, tmp_path):
    def output(script, stdin=""):
        done = subprocess.run(command(script), cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return output


def test_first_calls_from_a_fresh_pool_all_answer(output):
    script = """
names = ["verify", "count_solutions", "describe", "analyse", "find_repair", "plan_labels"]
with ThreadPoolExecutor(6) as pool:
    results = list(pool.map(lambda name: getattr(rs_sat, name)("mnist-half", memory_limit=2000), names))
print(results[1].shortcuts, *[result.stopped for result in results])
"""
    assert output(script) == ["2", *["None"] * 6]


def test_only_a_caller_with_threads_gets_a_server_and_native_threads_count(output):
    script = """
import ctypes
rs_sat.verify("mnist-half")
print(forkserver._server is None)
libc = ctypes.CDLL(None)
libc.pthread_create(ctypes.byref(ctypes.c_void_p()), None, libc.pause, None)
print(rs_sat.count_solutions("mnist-half").shortcuts, threading.active_count(), forkserver._server is None)
"""
    assert output(script) == ["True", "2", "1", "False"]


def test_the_server_has_one_thread_whatever_the_caller_imported(output):
    script = """
import importlib, pkgutil, psutil, numpy.random, pysat.solvers, warnings
warnings.simplefilter("ignore")
os.environ["OPENBLAS_NUM_THREADS"] = "4"
for module in pkgutil.walk_packages(rs_sat.__path__, "rs_sat."):
    if forkserver._is_preloaded(module.name):
        importlib.import_module(module.name)
start_thread()
rs_sat.verify("mnist-half")
print(psutil.Process(forkserver._server.process.pid).num_threads())
"""
    assert output(script) == ["1"]


def test_each_call_sees_the_callers_folder_environment_and_path_of_the_moment(output, tmp_path):
    (tmp_path / "later").mkdir()
    (tmp_path / "later" / "extra.py").write_text("NAME = 'extra'")
    script = """
os.environ["EARLY"] = "early"
start_thread()
Run(lambda job: None).wait()
os.chdir("later")
os.environ["LATE"] = os.environ.pop("EARLY")
sys.path.append(os.getcwd())
print(*Run(lambda job: (os.getcwd(), os.getenv("EARLY"), os.getenv("LATE"), __import__("extra").NAME)).wait())
"""
    assert output(script) == [str(tmp_path / "later"), "None", "early", "extra"]


def test_standard_input_is_read_from_where_the_caller_left_it(output):
    script = f"""
start_thread()
sys.stdin.buffer.readline()
print(rs_sat.count_solutions("-", format="yaml").shortcuts)
sys.stdin = io.TextIOWrapper(io.BytesIO({SUM.encode()!r}))
print(rs_sat.count_solutions("-", format="yaml").shortcuts)
reading, writing = os.pipe()
with open(reading) as sys.stdin:
    print(rs_sat.count_solutions("-", format="yaml", time_limit=0.3).stopped)
"""
    first, second, stopped = output(script, "a header\n" + SUM.replace("\n", "\n" + "# padding\n" * 1000))
    assert (first, second, stopped) == ("5", "5", "time")


def test_forks_of_the_caller_and_a_killed_server_do_no_harm(output):
    script = """
import multiprocessing
def count(*_):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(rs_sat.count_solutions, "mnist-half").result().shortcuts
count()
while not child.alone():
    time.sleep(0.01)
other = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(count()), daemon=True)
other.start()
other.join()
print(other.exitcode, count())
forkserver._server.process.kill()
forkserver._server.process.wait()
print(count())
"""
    assert output(script) == ["2", "2", "2"]


def test_confinement_reaches_the_servers_workers(output, tmp_path):
    (tmp_path / "secret.yaml").write_text(SUM)
    script = f"""
from rs_sat.formats.files import Sent
sent = {{"sent.yaml": {SUM.encode()!r}}}
start_thread()
print(rs_sat.count_solutions(Sent.among(sent, "sent.yaml")).shortcuts)
try:
    rs_sat.count_solutions(Sent.among(sent, "secret.yaml"))
except rs_sat.InputError:
    print("refused")
"""
    assert output(script) == ["5", "refused"]


def test_the_engines_race_in_a_worker_that_has_threads(output):
    script = """
from in_process import analyse
from in_process import count
def work(job, task):
    start_thread()
    return count(task, job, method="enumerate").shortcuts, analyse(task, job).status
print(*Run(work, rs_sat.load("mnist-half")).wait())
"""
    assert output(script) == ["2", "shortcuts"]


@pytest.mark.parametrize("end", ["kill", "return"])
def test_nothing_outlives_a_caller_with_threads(command, end):
    script = """
from processes import hang_with_children
start_thread()
run = Run(lambda job: start_thread() or hang_with_children(job))
next(iter(run))
print("running", flush=True)
sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command(script), **pipes) as caller:
        assert caller.stdout.readline() == b"running\n"
        family = [process.pid for process in psutil.Process(caller.pid).children(recursive=True)]
        if end == "kill":
            caller.kill()
    assert len(family) == 5  # the server, the keeper, the worker and two entrants
    assert eventually(lambda: all(map(dead, family)))
