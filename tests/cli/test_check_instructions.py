"""--instructions and its gate. Valgrind is slow to start, so the tests share a baseline."""

import shutil
import subprocess

import pytest
from gate_support import COUNTS, PLUGIN, build_plugin, edit, finding, load, verdicts, write_scene

pytestmark = pytest.mark.posix

GATE = ("base.json", "--gates", "instructions")
FRAMES = 6
# Each round is the same few instructions, in a function of its own.
WORK = """
#include <pthread.h>
void *work(void *rounds) { for (volatile long i = 0; i < (long)rounds; i++); return 0; }
void on_thread(long n) { pthread_t t; pthread_create(&t, 0, work, (void *)n); pthread_join(t, 0); }
"""


def build(folder, rounds=10000, on_thread=None, **macros):
    (folder / "work.c").write_text(WORK)
    call = f"void *work(void *); work((void *){rounds})"
    if on_thread:
        call += f"; void on_thread(long); on_thread({on_thread})"
    build_plugin(folder, "work.c", "-pthread", at_cull=call, **macros)


@pytest.fixture(scope="module")
def counted(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("counted")
    write_scene(folder, frames=FRAMES)
    edit(folder / "scene.json", folder / "scene.json", lambda scene: scene.update(distance=1))
    build(folder)
    command = [binary, "run", "scene.json", *PLUGIN, "--instructions", "--json", "base.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if "needs Valgrind" in done.stderr:
        pytest.skip("needs Valgrind, and a build that can run under it")
    assert done.returncode == 0, done.stderr
    assert f"{load(folder / 'base.json')['runs'][0]['summary']['instructions']:.0f}" in done.stdout
    return folder


@pytest.fixture
def summary(counted, tmp_path):
    shutil.copytree(counted, tmp_path, dirs_exist_ok=True)
    return load(tmp_path / "base.json")["runs"][0]["summary"]


def test_the_count_is_a_frames_own_work(summary):
    functions = summary["functions"]
    per_round = functions["work"] / 10000
    assert per_round == pytest.approx(round(per_round), abs=0.01)
    assert 3 <= per_round <= 12
    assert sum(functions.values()) == pytest.approx(summary["instructions"], rel=0.01)
    assert (
        "commit" in summary["prepare_functions"] or "remove_chunk" in summary["prepare_functions"]
    )
    assert "work" not in summary["prepare_functions"]
    assert "remove_chunk" not in functions
    assert "start_thread" not in functions | summary["prepare_functions"]


def test_an_unchanged_culler_counts_the_same_without_being_asked(cullbench, summary):
    check = verdicts(cullbench, "base.json", "--min-change", 10000)
    assert check["gates"]["instructions"] == "same"
    assert finding(check, "instructions")["new"] == pytest.approx(summary["instructions"], rel=1e-3)


def test_one_percent_more_work_fails_and_is_named(cullbench, summary, tmp_path):
    per_round = summary["functions"]["work"] / 10000
    build(tmp_path, rounds=10000 + round(summary["instructions"] / 100 / per_round))
    found = finding(verdicts(cullbench, *GATE, code=3), "instructions")
    assert found["change_pct"] == pytest.approx(1, abs=0.1)
    assert "the functions that grew: work (+" in found["message"]


def test_a_plugins_threads_and_its_preparing_are_counted(cullbench, summary, tmp_path):
    build(tmp_path, on_thread=10000, at_prepare="void *work(void *); work((void *)100000)")
    check = verdicts(cullbench, *GATE, code=3)
    frame = finding(check, "instructions")
    assert frame["new"] - frame["baseline"] == pytest.approx(summary["functions"]["work"], rel=0.2)
    assert "grew: work" in finding(check, "prepare_instructions")["message"]


@pytest.mark.usefixtures("summary")
def test_an_update_keeps_the_counts_whatever_the_gates(cullbench, tmp_path):
    build(tmp_path, rounds=20000)
    cullbench("check", "base.json", *COUNTS, "--update")
    assert load(tmp_path / "base.json")["runs"][0]["summary"]["functions"]["work"] >= 3 * 20000


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda s: s.update(toolchain="tcc 0.9"), "another compiler"),
        (lambda s: s.pop("instructions"), "without --instructions"),
    ],
)
def test_counts_that_cannot_be_compared_do_not_pass(cullbench, summary, tmp_path, change, said):
    assert "plug-in by " in summary["toolchain"]
    edit(tmp_path / "base.json", tmp_path / "new.json", lambda r: change(r["runs"][0]["summary"]))
    assert said in cullbench("check", "base.json", "new.json", code=1).stderr
    assert said in cullbench("check", "new.json", *GATE, code=1).stderr


@pytest.mark.usefixtures("summary")
def test_without_valgrind_the_package_is_named(cullbench):
    for args in (["check", "base.json"], ["run", "scene.json", "--instructions"]):
        assert "package valgrind" in cullbench(*args, env={"PATH": "/absent"}, code=1).stderr
    cullbench("check", "base.json", *COUNTS, env={"PATH": "/absent"})
