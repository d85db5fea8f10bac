"""What is particular to the Windows build, under Wine. tests/cli runs on it too."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
import zipfile

import pytest
from builds import NATIVE, ROOT, WINDOWS, c_answer, run

EXE = WINDOWS / "cullbench.exe"
QUICK = ["--repeat=1", "--warmup=0"]
WALL = ROOT / "tests" / "data" / "cases" / "sub-pixel-gap.json"
ENV = {**os.environ, "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}


def windows_name(path):
    return "Z:" + str(path).replace("/", "\\")


def test_the_system_layer_passes_its_unit_tests():
    run(WINDOWS / "tests" / "test-system.exe")


def test_the_dll_gives_the_c_answer():
    example = WINDOWS / "docs" / "examples" / "hills.exe"
    for culler in ("beam", "raster"):
        assert run(example, culler, env={"WINEPATH": str(WINDOWS)}) == c_answer(culler)


def test_the_zip_runs_where_it_is_unpacked(tmp_path):
    (archive,) = WINDOWS.glob("cullbench-*-windows.zip")
    with zipfile.ZipFile(archive) as files:
        files.extractall(tmp_path / "Игры (x64)")
    (program,) = tmp_path.glob("*/*/cullbench.exe")
    for file in (program, program.with_name("cullbench.dll")):
        needed = re.findall(r"DLL Name: (\S+)", run("x86_64-w64-mingw32-objdump", "-p", file))
        assert set(map(str.lower, needed)) <= {
            f"{name}.dll" for name in ("kernel32", "msvcrt", "advapi32", "shell32", "shlwapi")
        }
    run(program, "render", "walk", "--view=map", "--culler=beam", "-o", "a.png", cwd=tmp_path)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG\r\n")


@pytest.mark.parametrize("made_on_windows", [False, True])
def test_a_baseline_checks_on_the_other_system(tmp_path, made_on_windows):
    maker, checker = [NATIVE / "cullbench", EXE][:: -1 if made_on_windows else 1]
    name = windows_name if made_on_windows else str
    made = tmp_path / "made"
    (made / "миры").mkdir(parents=True)
    (made / "results").mkdir()
    world = made / "миры" / "town.cbw"
    run(maker, "gen", "world", "town", "--size=12", "-o", name(world))
    cullers = [f"--culler={culler}" for culler in ("beam", "graph", "raster")]
    for path in ("walk", "fly", "orbit"):
        options = ["--world", name(world), "--path", path, "--frames=0:60", *cullers, *QUICK]
        run(maker, "compare", *options, "--json", name(made / "results" / f"{path}.json"))
    run(
        maker,
        "merge",
        "walk.json",
        "fly.json",
        "orbit.json",
        "--json=all.json",
        cwd=made / "results",
    )

    baseline = made.rename(tmp_path / "moved") / "results" / "all.json"
    assert '"../миры/town.cbw"' in baseline.read_text()
    new = tmp_path / "new.json"
    run(checker, "check", baseline, "--gates=culling", "--exact", "--json", new)
    old, new = (json.loads(file.read_text()) for file in (baseline, new))
    assert {old["machine"]["os"], new["machine"]["os"]} == {"Linux", "Windows"}
    assert len(old["runs"]) == 9
    for before, after in zip(old["runs"], new["runs"], strict=True):
        hashes = [[frame["visible_hash"] for frame in each["frames"]] for each in (before, after)]
        assert hashes[0] == hashes[1]


@pytest.mark.parametrize("kind", ["hills", "mountains"])
def test_generators_write_the_same_bytes(tmp_path, kind):
    made = []
    for program in (NATIVE / "cullbench", EXE):
        run(program, "gen", "world", kind, "--size=10", "-o", "w.cbw", cwd=tmp_path)
        paths = [
            run(program, "gen", "path", path, "--world=w.cbw", "-o", "-", cwd=tmp_path)
            for path in ("walk", "fly", "orbit")
        ]
        made.append([(tmp_path / "w.cbw").read_bytes(), *paths])
    assert made[0] == made[1]


def test_names_may_have_any_letters_backslashes_and_drives(tmp_path):
    folder = tmp_path / "世界 🙂"
    folder.mkdir()
    shutil.copy(WALL, folder / "é.json")
    shutil.copy(WINDOWS / "docs" / "examples" / "minimal.dll", folder / "плагин.dll")
    plugin = "--culler=plugin:file=" + windows_name(folder / "плагин.dll")
    run(EXE, "run", "世界 🙂\\é.json", plugin, "--json=.\\世界 🙂\\ü.json", cwd=tmp_path)
    assert '"é.json"' in (folder / "ü.json").read_text()
    run(EXE, "check", windows_name(folder / "ü.json"), "--gates=culling", "--exact")
    # Case does not matter, so this would be the input.
    run(EXE, "run", "é.json", "--csv=É.JSON", cwd=folder, code=2)


def test_the_cache_is_in_the_users_local_folder(tmp_path):
    setting = f"set LOCALAPPDATA={windows_name(tmp_path)}&& set XDG_CACHE_HOME=&&"
    command = f"{setting} {windows_name(EXE)} run {windows_name(WALL)} --truth"
    run("wine", "cmd", "/c", command)
    assert list((tmp_path / "cullbench").glob("truth-*/*/*"))


def test_ctrl_c_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    ours, theirs = pty.openpty()
    command = ["wine", EXE, "run", "walk", "--repeat=100000", "--csv=a.csv"]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, cwd=tmp_path, env=ENV, **streams) as process:
        try:
            deadline = time.monotonic() + 60
            while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
            assert len(list(tmp_path.iterdir())) == 2
            process.send_signal(signal.SIGINT)
            assert process.wait(60) != 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.csv": "old"}


@pytest.mark.parametrize("refused", ["", "1"])
def test_a_console_gets_colour_unless_it_is_refused(tmp_path, refused):
    ours, theirs = pty.openpty()
    env = {**ENV, "TERM": "xterm", "NO_COLOR": refused}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    subprocess.run(["wine", EXE, "run", "é.json"], cwd=tmp_path, env=env, timeout=60, **streams)
    os.close(theirs)
    shown = b""
    while b"\n" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    assert "é.json".encode() in shown
    assert (b"1;31m" in shown) == (not refused)
