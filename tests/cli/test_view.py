"""cullbench view, on a virtual display of the test's own, with real key presses."""

import csv
import json
import os
import re
import shutil
import subprocess
import time

import pytest

WORLD = {
    "blocks": {"stone": "opaque"},
    "boxes": [
        {"block": "stone", "min": [0, 0, 20], "max": [16, 16, 22]},
        {"block": "stone", "min": [6, 6, 50], "max": [10, 10, 60]},
    ],
}
START = ["--at", "8,8,16.5", "--look", "0,0", "--screen", "160x90", "--distance", "3"]
PATIENCE_S = 60


@pytest.fixture(autouse=True)
def world(tmp_path):
    (tmp_path / "wall.json").write_text(json.dumps(WORLD))


@pytest.fixture(scope="module")
def has_window(binary):
    config = (binary.parent / "src" / "tool" / "build_info.h").read_text()
    return "CB_HAVE_WINDOW 1" in config and "CB_HAVE_DRAW 1" in config


@pytest.fixture(scope="module")
def display(has_window, tmp_path_factory):
    """The environment of a program on that display."""
    if not (has_window and shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs a build with a window, Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "320x200x24", "-noreset"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], stdout=subprocess.PIPE) as server:
        number = int(server.stdout.readline())
        own = {"DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11", "LP_NUM_THREADS": "1"}
        folder = tmp_path_factory.getbasetemp()
        own["MESA_SHADER_CACHE_DIR"] = str(folder)
        # SDL loads libdbus, which leaks, and would reach the developer's own desktop through it.
        own["DBUS_SESSION_BUS_ADDRESS"] = own["DBUS_SYSTEM_BUS_ADDRESS"] = "disabled:"
        (folder / "leaks.txt").write_text("leak:libdbus-1\n")
        own["LSAN_OPTIONS"] = f"suppressions={folder / 'leaks.txt'}"
        yield {**os.environ, **own, "WAYLAND_DISPLAY": ""}
        server.terminate()


class Window:
    def __init__(self, process, env):
        self.process, self.env = process, env
        self.id = self.until(lambda: self.xdotool("search", "--name", "chunks").strip())
        self.xdotool("windowfocus", "--sync", self.id)

    def xdotool(self, *words):
        done = subprocess.run(
            ["xdotool", *words], env=self.env, capture_output=True, text=True, timeout=PATIENCE_S
        )
        return done.stdout

    def until(self, find):
        deadline = time.monotonic() + PATIENCE_S
        while not (found := find()):
            assert self.process.poll() is None, self.process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.03)
        return found

    def title(self, pattern):
        """Waits for a title that matches."""
        return self.until(lambda: re.search(pattern, self.xdotool("getwindowname", self.id)))

    def press(self, key, then):
        self.xdotool("key", key)
        return self.title(then)

    def hold(self, key, until):
        self.xdotool("keydown", key)
        self.title(until)
        self.xdotool("keyup", key)

    def close(self):
        self.xdotool("key", "Escape")
        out, err = self.process.communicate(timeout=PATIENCE_S)
        assert self.process.returncode == 0, err
        return out


@pytest.fixture
def view(binary, display, tmp_path):
    started = []

    def start(*words):
        command = [binary, "view", "wall.json", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=display, text=True, **pipes))
        return Window(started[-1], display)

    yield start
    for process in started:
        process.kill()
        process.wait()


def read_path(file):
    with file.open() as lines:
        return [{key: float(text) for key, text in row.items()} for row in csv.DictReader(lines)]


def test_keys_switch_culler_and_freeze_its_set(view, tmp_path):
    window = view(*START, "--speed", "60")
    window.title(r"beam \| 1 chunks .*software renderer")
    window.press("c", r"frustum \| 2 chunks")
    window.press("7", r"gpu-hiz \| 1 chunks")
    window.press("f", r"1 chunks \| frozen")
    # Far past both, where there is nothing to keep, the frozen set stays and follows the culler.
    window.hold("w", r",(6[5-9]|[7-9]\d|\d\d\d+)\.\d$")
    window.title(r"1 chunks \| frozen")
    window.press("2", r"frustum \| 2 chunks \| frozen")
    window.press("f", r"frustum \| 0 chunks \| cull")
    assert window.close() == ""
    assert not list(tmp_path.glob("*.csv"))


def test_a_recorded_flight_replays(view, cullbench, tmp_path):
    window = view(*START, "-o", "flight.csv")
    window.title("recording")
    window.hold("s", r",(\d|1[0-4]|-\d+)\.\d$")
    window.hold("d", r"\| ([0-6]|-\d+)\.\d,")
    window.xdotool("key", "space", "Right", "Down")
    window.title(r"\| -?\d+\.\d,(?!8\.0,)")
    window.xdotool("mousemove", "--window", window.id, "80", "45", "mousedown", "1", "sleep", "0.2")
    window.xdotool("mousemove_relative", "--", "-400", "0", "sleep", "0.2", "mouseup", "1")
    window.press("r", r"chunks \| cull")
    said = window.close()

    frames = read_path(tmp_path / "flight.csv")
    assert f"flight.csv: {len(frames)} frames" in said
    first, last = frames[0], frames[-1]
    assert [first[key] for key in ("t", "x", "y", "z", "yaw", "distance")] == [0, 8, 8, 16.5, 0, 3]
    assert last["x"] < 7 and last["y"] > 8 and last["z"] < 15 and last["pitch"] > 0
    assert max(frame["yaw"] for frame in frames) > 0 > last["yaw"]
    done = cullbench("run", "--world", "wall.json", "--path", "flight.csv", "--json", "-")
    assert len(json.loads(done.stdout)["runs"][0]["frames"]) == len(frames)


def test_a_recording_without_a_name_replaces_no_file(view, tmp_path):
    (tmp_path / "flight-1.csv").write_text("mine")
    window = view("--screen", "160x90")
    window.press("r", "recording")
    window.process.terminate()
    assert window.process.wait(PATIENCE_S) == 0
    assert (tmp_path / "flight-1.csv").read_text() == "mine"
    assert read_path(tmp_path / "flight-2.csv")


def test_draw_works_through_a_display(cullbench, display):
    words = ["--world=wall.json", "--path=orbit", "--frames=2", "--screen=160x90", "--draw"]
    # With no EGL driver to fall back on, the context is SDL's.
    env = {**display, "__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    run = json.loads(cullbench("run", *words, "--json", "-", env=env).stdout)["runs"][0]
    assert run["summary"]["means"]["render_ms"] > 0


def test_slips_are_refused_before_the_window_opens(cullbench, has_window):
    env = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    done = cullbench("view", "wall.json", env=env, code=1)
    assert ("needs a display" if has_window else "libsdl2-dev") in done.stderr
    if has_window:
        words = ["view", "wall.json", "--culler", "beam", "--culler", "graf"]
        assert "graph" in cullbench(*words, env=env, code=2).stderr
        cullbench("view", "wall.json", "-o", "wall.json", env=env, code=2)
        done = cullbench("view", "wall.json", "-o", "absent/a.csv", env=env, code=1)
        assert "absent/a.csv" in done.stderr


@pytest.mark.parametrize(("always_software", "looks"), [("", True), ("0", True), ("true", False)])
def test_a_software_display_does_not_hide_a_gpu(
    cullbench, root, tmp_path, display, always_software, looks
):
    spy = tmp_path / "spy.so"
    source = root / "tests/data/draw/egl_spy.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", spy], check=True)
    env = {**display, "LD_PRELOAD": str(spy), "LIBGL_ALWAYS_SOFTWARE": always_software}
    scene = root / "tests/data/replay/wall.json"
    done = cullbench("run", scene, "--draw", "--screen", "64x48", "--repeat", "1", env=env)
    assert ("looked for a GPU" in done.stderr) == looks
    assert "llvmpipe" in done.stdout
