"""Cullers in processes of their own, and the example plug-in's twins in other languages."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from gate_support import finding, verdicts

pytestmark = pytest.mark.posix

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs" / "examples"
HOSTS = ROOT / "src" / "bindings" / "hosts"
PROGRAM = "command:run=./mine"
ONCE = ["--repeat", 1, "--warmup", 0]


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def write_script(file, text):
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


@pytest.fixture
def scene(tmp_path):
    """Pillars round a turning camera, with an entity and with edits."""
    boxes = [
        {"block": "stone", "min": [x, -3, z], "max": [x + 5, 20 + x % 23, z + 4]}
        for x in range(-70, 70, 35)
        for z in range(-70, 70, 28)
    ]
    frames = [
        {"x": 9.5, "y": 5, "z": 3 * i, "yaw": 50 * i, "pitch": 5, "roll": i} for i in range(8)
    ]
    frames[3]["edits"] = [{"block": "air", "min": [-80, -16, -80], "max": [-16, 64, 80]}]
    frames[5]["edits"] = [{"block": "stone", "min": [20, 0, -40], "max": [70, 2, 60]}]
    world = {"blocks": {"stone": "opaque"}, "boxes": boxes, "entities": [[8, 8, 40]]}
    whole = {"world": world, "path": {"frames": frames}, "distance": 4, "screen": "160x90"}
    (tmp_path / "scene.json").write_text(json.dumps(whole))
    return "scene.json"


@pytest.fixture
def play(cullbench, scene, tmp_path):
    """Runs tests/data/plugins/program.py, and checks that it leaves no process and no file."""
    source = ROOT / "tests" / "data" / "plugins" / "program.py"
    write_script(
        tmp_path / "mine", f'echo $$ >>pids; touch "$1/built"; exec {sys.executable} -S {source}'
    )
    (tmp_path / "temporary").mkdir()

    def run(action, *args, code=0, command="run", keys="", **env):
        culler = PROGRAM + keys
        env["EACH_FRAME"] = action
        env["TMPDIR"] = str(tmp_path / "temporary")
        done = cullbench(
            command, scene, "--culler", culler, "--json", "out.json", *args, code=code, env=env
        )
        assert not list((tmp_path / "temporary").iterdir())
        for pid in (tmp_path / "pids").read_text().split():
            assert has_ended(pid)
        assert (tmp_path / "out.json").exists() == (code == 0)
        return done.stderr if code else json.loads((tmp_path / "out.json").read_text())["runs"]

    return run


def has_ended(pid):
    for _ in range(200):
        state = subprocess.run(
            ["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True
        ).stdout
        if state.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False


def column(run, name):
    return [frame[name] for frame in run["frames"]]


# ---- The protocol ----


def test_the_times_are_the_programs_own(play):
    (run,) = play("time.sleep(0.03); lost = 500000", "--repeat", 3, "--warmup", 0)
    assert 1.5 <= run["summary"]["ms_p50"] < 2
    assert column(run, "all_ms") == [1.5] * 8
    assert 0.5 <= sorted(column(run, "boxes_ms"))[-2] < 1
    assert set(column(run, "boxes_kept")) == {0}
    assert run["summary"]["waited_pct"] == 0
    assert run["summary"]["prepare_ms"] > 50
    edited = run["frames"][5]
    assert edited["update_ms"] >= 0.5 * edited["rebuilt"] > 0
    assert run["summary"]["memory_bytes"] >= 50000000


def test_it_hears_of_the_bounds_of_each_load_and_of_cold_frames(play):
    (run,) = play("pass", *ONCE, "--cold", "--frames", "2:6")
    assert column(run, "top") == [2] * 4
    assert column(run, "loads") == [1, 2, 2, 3]
    assert column(run, "evicted") == [1] * 4
    assert column(play("pass", *ONCE)[0], "evicted") == [0] * 8


def test_chunks_that_are_repeated_absent_or_far_off_are_ignored(play):
    (plain,) = play("pass", *ONCE)
    (sloppy,) = play("kept = 3 * kept + [(0, 3, 0), (2**31 - 1, 0, -2**31)]", *ONCE)
    assert column(sloppy, "visible_hash") == column(plain, "visible_hash")


def test_it_is_scored_in_the_range_that_it_declares(play):
    def counts(*args, keys=""):
        return column(play("pass", *ONCE, *args, keys=keys)[0], "candidates")

    for shape in ["cylinder", "sphere"]:
        assert counts(keys=f",shape={shape}") == counts("--range", shape) != counts()
    assert counts("--range", "cube", keys=",shape=sphere") == counts()


def test_one_process_serves_scene_after_scene(play, tmp_path):
    shutil.copy(tmp_path / "scene.json", tmp_path / "again.json")
    assert len(play("pass", "again.json", *ONCE)) == 2
    assert len((tmp_path / "pids").read_text().split()) == 1


def test_results_name_the_program_relative_to_themselves(cullbench, play, tmp_path):
    (tmp_path / "kept").mkdir()
    cullbench("run", "scene.json", "--culler", PROGRAM, *ONCE, "--json", "kept/base.json")
    (run,) = json.loads((tmp_path / "kept" / "base.json").read_text())["runs"]
    assert (run["config"], run["settings"]["culler"]) == ("command:run=mine", "command:run=../mine")
    cullbench("check", "base.json", "--gates", "correctness,culling", cwd=tmp_path / "kept")


def test_its_false_culls_can_be_reduced(cullbench, play, tmp_path):
    culler = f"{PROGRAM},do=kept = kept[:0 if frame > 1 else None]"
    cullbench("reduce", "scene.json", "--culler", culler, "-o", "case.json")
    case = json.loads((tmp_path / "case.json").read_text())
    assert len(case["path"]["frames"]) == 3
    assert len((tmp_path / "pids").read_text().split()) == 1


def test_each_side_of_against_runs_its_own_classes_once_they_are_warm(cullbench, scene, tmp_path):
    """The two scripts are alike. Each adds up a file in its folder and one on its class path."""
    source = ROOT / "tests" / "data" / "plugins" / "program.py"
    ms = '$(($(cat near) + $(cat "${CLASSPATH%%:*}")))'
    frame = f"time.sleep(0.01); ns = 1000000 * (80 if played < 40 else {ms})"
    for folder, own_ms in [(tmp_path, "4"), (tmp_path / "main", "1")]:
        folder.mkdir(exist_ok=True)
        for name in ["near", "far.jar"]:
            (folder / name).write_text(own_ms)
        write_script(folder / "mine", f'EACH_FRAME="{frame}" exec {sys.executable} -S {source}')
    env = {"CLASSPATH": str(tmp_path / "far.jar")}
    cullbench("run", scene, "--culler", PROGRAM, *ONCE, "--frames", 1, "--json", "b.json", env=env)
    against = ["b.json", "--against", "main", "--gates", "time", "--time-limit", 0]
    found = finding(verdicts(cullbench, *against, env=env, code=None), "ms_p50")
    assert found["change_pct"] == pytest.approx(300, rel=0.1)


def test_the_pauses_that_a_median_hides_are_reported(cullbench, play):
    action = "allocated = 4000; collections = played in (13, 37); ns += 9000000 * collections"
    (run,) = play(action, "--repeat", 5, "--warmup", 1)
    summary = run["summary"]
    assert summary["ms_max"] < 3
    assert summary["allocated_bytes"] == 4000
    assert summary["collections"] == 2
    assert summary["pause_ms_max"] == pytest.approx(9, abs=1)
    assert summary["pause_ms"] == pytest.approx(2 * 9 / 40, rel=0.1)
    table = " ".join(cullbench("merge", "out.json", "--json", "again.json").stdout.split())
    assert "collections of garbage add 0." in table
    assert "garbage 4.00 kB a frame" in table


# ---- Warming up ----


def test_the_warm_up_lasts_until_times_settle(play):
    """Slow at first, then level for two passes, as code is between two tiers of a compiler."""
    action = "ns = 80e6 if played < 12 else 20e6 if played < 30 else 2e6; ns = int(ns)"
    summary = play(action, "--repeat", 3, "--frames", "0:2")[0]["summary"]
    assert summary["ms_max"] < 3
    assert summary["ms_cold"] < 3
    assert (summary["settled"], summary["doubt"]) == (True, None)
    summary = play(action, "--repeat", 3, "--frames", "0:2", "--warmup", 1)[0]["summary"]
    assert summary["ms_p50"] > 19
    assert "settled" not in summary


def test_times_that_never_settle_are_doubted(play):
    """It sleeps so that the test is long, but idle."""
    (run,) = play("time.sleep(0.21); ns *= played**2", "--repeat", 1, "--frames", "0:1")
    assert run["summary"]["settled"] is False
    assert "still changing" in run["summary"]["doubt"]


# ---- Failures ----

SLEEPER = "subprocess.Popen(['sleep', '600'], stdout=-3, stderr=-3)"
HELPER = f"print({SLEEPER}.pid, file=open('pids', 'a'), flush=True)"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGSEGV)", "it crashed: Segmentation fault"),
        ("os._exit(7)", "it ended with exit code 7"),
        ("os._exit(0)", "it ended with exit code 0"),
        ("time.sleep(600)", "it gave no reply in 2 seconds"),
        ("send('no café'.encode(), b'FAIL') or sys.stdin.read()", "no café"),
        ("print('\\nculling now', flush=True)", 'it wrote "culling now" to standard output'),
        ("print('FAILED to cull', flush=True)", 'it wrote "FAILED to cull" to standard output'),
        ("send(b'short') or sys.stdin.read()", "its reply to CULL has 5 bytes; expected 64"),
        ("(lost := ns + 1)", "it says that it took 2000000 ns, and lost 2000001"),
    ],
)
def test_a_failure_names_the_culler_and_the_frame(play, action, message):
    patience = {"CULLBENCH_TIMEOUT": "2"} if "sleep" in action else {}
    error = play(f"frame == 6 and ({HELPER}, {action})", code=1, **patience)
    assert f"scene: frame 6: culler program: ./mine: {message}" in error


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("print('Welcome', flush=True)", 'it wrote "Welcome" to standard output'),
        ("sys.exit(3)", "it ended with exit code 3"),
        ("description['protocol'] = 2", "it speaks protocol 2; this build speaks 1"),
        ("description['stages'] = ['Two words']", 'its stage is named "Two words"'),
        ("description['options'][0]['key'] = 'run'", 'the key "run" is cullbench\'s own'),
        ("description['stage'] = []", 'did you mean "stages"'),
    ],
)
def test_a_bad_start_is_named(play, start, message):
    error = play("pass", code=1, AT_START=start)
    assert "culler command: ./mine: " in error
    assert message in error


def test_a_program_that_stops_reading_is_not_waited_for(play):
    hello = "struct.pack('<I', len(text := json.dumps(description).encode())) + text"
    start = f"os.write(1, b'DONE' + {hello}); os.read(0, 12); os.read(0, 999); "
    start += "os.write(1, b'DONE' + struct.pack('<I20x', 20)); time.sleep(600)"
    assert "it gave no reply in 1 seconds" in play(
        "pass", code=1, AT_START=start, CULLBENCH_TIMEOUT="1"
    )


@pytest.mark.parametrize(
    ("spec", "code", "message"),
    [
        ("command", 2, "it needs run=, as in command:run=./run"),
        ("command:run=absent", 1, "absent: it cannot be started: No such file"),
        ("command:run=java -cp . Mine", 1, "put a command with arguments in a script"),
        ("command:run=scene.json", 1, "make it executable"),
        (f"{PROGRAM},shap=cube", 2, 'did you mean "shape"'),
    ],
)
def test_a_bad_spec_is_explained(cullbench, play, spec, code, message):
    assert message in cullbench("run", "scene.json", "--culler", spec, code=code).stderr


def test_killing_cullbench_leaves_nothing_behind(binary, play, tmp_path):
    action = "os.kill(os.getppid(), 9); time.sleep(600)"
    words = [binary, "run", "scene.json", "--culler", f"{PROGRAM},do={action}"]
    env = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    assert subprocess.run(words, cwd=tmp_path, env=env, check=False).returncode == -9
    assert has_ended((tmp_path / "pids").read_text().strip())
    for _ in range(200):
        if not list((tmp_path / "temporary").iterdir()):
            return
        time.sleep(0.05)
    pytest.fail("the program's folder is still there")


# ---- The twins ----


@pytest.fixture(scope="module", params=["C", "Java", "C#", "Rust"])
def twin(request, tmp_path_factory):
    built = tmp_path_factory.mktemp("twin") / "built"
    if request.param == "C":
        sources = [HOSTS / "host.c", EXAMPLES / "plugin.c"]
        subprocess.run(["cc", f"-I{ROOT / 'src'}", *sources, "-lm", "-o", built], check=True)
        return f"command:run={built}"
    if request.param == "Rust":
        need("rustc")
        flags = ["--edition", "2021", "-Dwarnings", "-Cpanic=abort", "--crate-type", "cdylib"]
        subprocess.run(
            ["rustc", *flags, EXAMPLES / "plugin-rust/minimal.rs", "-o", built], check=True
        )
        return f"plugin:file={built}"
    need(*(["java", "javac"] if request.param == "Java" else ["mono", "mcs"]))
    folder = "plugin-java" if request.param == "Java" else "plugin-csharp"
    return f"command:run={EXAMPLES / folder / 'run'}"


def test_a_twin_does_what_the_example_plugin_does(cullbench, binary, scene, twin):
    stream = ["--stream", "--rebuilds", 9]
    original = f"plugin:file={binary.parent / 'examples' / 'minimal.so'}"
    cullers = [each for own in (original, twin) for each in (f"{own},margin=2.5", f"beam+{own}")]
    flags = [word for culler in cullers for word in ("--culler", culler)]
    done = cullbench(
        "compare", scene, *flags, *stream, "--truth", "--repeat", 2, "--warmup", 0, "--json", "-"
    )
    runs = json.loads(done.stdout)["runs"]
    for theirs, ours in zip(runs[2:], runs[:2], strict=True):
        assert theirs["exact"]
        assert len(set(column(ours, "chunks_scanned"))) > 1
        assert max(column(theirs, "scan_ms")) > 0
        for name in ["visible_hash", "chunks_scanned", "false_culls"]:
            assert column(theirs, name) == column(ours, name)


@pytest.mark.parametrize(
    ("folder", "host", "tools", "old", "new", "message"),
    [
        (
            "plugin-java", "Culler.java", ["java", "javac"],
            "long start = System.nanoTime();",
            'System.out.println("chatter");'
            'if (frame.number == 4) throw new IllegalStateException("lost");',
            "java.lang.IllegalStateException: lost",
        ),
        (
            "plugin-csharp", "Culler.cs", ["mono", "mcs"],
            "long start = NowNanos();",
            'Console.WriteLine("chatter");'
            'if (frame.Number == 4) throw new FormatException("lost");',
            "System.FormatException: lost",
        ),
    ],
    ids=["Java", "C#"],
)  # fmt: skip
def test_a_copy_of_a_twin_may_print_and_its_exception_is_named(
    cullbench, scene, tmp_path, folder, host, tools, old, new, message
):
    need(*tools)
    mine = shutil.copytree(EXAMPLES / folder, tmp_path / "mine")
    (source,) = mine.glob("Minimal.*")
    source.write_text(source.read_text().replace(old, old + new))
    shutil.copy(HOSTS / host, mine)
    before = set(tmp_path.rglob("*"))
    error = cullbench("run", scene, "--culler", "command:run=mine/run", code=1).stderr
    assert error.count("chatter") == 5
    assert f"frame 4: culler minimal: mine/run: {message}" in error
    assert set(tmp_path.rglob("*")) == before


def test_the_rust_structs_are_the_headers(tmp_path):
    """Each must start as the header's does: the same members, at the same places, as large."""
    need("rustc")
    binding = EXAMPLES / "plugin-rust" / "cullbench.rs"
    c, rust = [], []
    for name in re.findall(r"pub const (\w+)", binding.read_text()):
        c.append(f'printf("{name} %d\\n", (int){name});')
        rust.append(f'println!("{name} {{}}", {name});')
    for struct, body in re.findall(r"pub struct (\w+) \{(.*?)\n\}", binding.read_text(), re.DOTALL):
        for member in re.findall(r"pub ([\w#]+):", body):
            plain = member.removeprefix("r#")
            own = f"(({struct} *)0)->{plain}"
            c.append(
                f'printf("{struct}.{plain} %zu %zu\\n", offsetof({struct}, {plain}), sizeof {own});'
            )
            rust.append(
                f"{{ let all = std::mem::MaybeUninit::<{struct}>::uninit(); let at = all.as_ptr(); "
                f"let own = unsafe {{ std::ptr::addr_of!((*at).{member}) }}; "
                f'println!("{struct}.{plain} {{}} {{}}", own as usize - at as usize, size(own)); }}'
            )
    # These come in arrays, so they may not stop early.
    for struct in ["cb_chunk_pos", "cb_box", "cb_option", "cb_option_value"]:
        c.append(f'printf("%zu\\n", sizeof({struct}));')
        rust.append(f'println!("{{}}", std::mem::size_of::<{struct}>());')
    (tmp_path / "c.c").write_text(
        f"#include <cullbench.h>\n#include <stdio.h>\nint main(void) {{ {' '.join(c)} }}"
    )
    (tmp_path / "rust.rs").write_text(
        f'#[path = "{binding}"] mod cullbench; use cullbench::*; '
        "fn size<T>(_: *const T) -> usize { std::mem::size_of::<T>() } "
        f"fn main() {{ {' '.join(rust)} }}"
    )
    subprocess.run(["cc", f"-I{ROOT / 'src'}", "c.c", "-o", "c"], cwd=tmp_path, check=True)
    subprocess.run(["rustc", "--edition", "2021", "rust.rs"], cwd=tmp_path, check=True)
    theirs, ours = (subprocess.check_output([tmp_path / name], text=True) for name in ["c", "rust"])
    assert len(theirs.splitlines()) > 80
    assert ours == theirs
