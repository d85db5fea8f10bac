"""Cullers loaded with --culler plugin:file=..."""

import json
import shutil
import subprocess

import pytest
from gate_support import write_scene


@pytest.fixture
def cases(root):
    return root / "tests" / "data" / "cases"


@pytest.fixture
def minimal(binary):
    return binary.parent / "examples" / "minimal.so"


@pytest.fixture
def embree(binary):
    file = binary.parent / "plugins" / "embree" / "embree.so"
    if not file.exists():
        pytest.skip("this build has no Embree")
    return f"plugin:file={file}"


@pytest.fixture
def compile_plugin(root, tmp_path):
    def build(source, *flags):
        command = ["cc", "-shared", "-fPIC", f"-I{root / 'src'}", *flags, source, "-o", "mine.so"]
        subprocess.run(command, cwd=tmp_path, check=True)
        return "plugin:file=./mine.so"

    return build


@pytest.fixture
def faulty(compile_plugin, root):
    source = root / "tests" / "data" / "plugins" / "faulty.c"
    return lambda fault, *more: compile_plugin(source, f"-DFAULT={fault}", *more)


def replay(cullbench, scene, culler, *args):
    done = cullbench("run", scene, "--culler", culler, "--repeat", 1, "--json", "-", *args)
    return json.loads(done.stdout)["runs"][0]


def hashes(run):
    return [frame["visible_hash"] for frame in run["frames"]]


def last_drawn(cullbench, scene, culler):
    done = cullbench("run", scene, "--culler", culler, "--repeat", 1, "--visible", "-")
    return json.loads(done.stdout.splitlines()[-1])["chunks"]


@pytest.mark.parametrize("case", ["block-edit", "whip-turn", "far-from-origin"])
def test_the_minimal_plugin_keeps_what_frustum_keeps(cullbench, cases, minimal, case):
    scene = cases / f"{case}.json"
    run = replay(cullbench, scene, f"plugin:file={minimal}")
    assert hashes(run) == hashes(replay(cullbench, scene, "frustum"))
    assert run["frames"][-1]["chunks_scanned"] > 0
    assert "scan_ms" in run["frames"][-1]


def test_a_plugin_gets_its_options_checked(cullbench, cases, minimal):
    scene, culler = cases / "whip-turn.json", f"plugin:file={minimal}"
    runs = [replay(cullbench, scene, f"{culler},margin={n}") for n in (0, 64)]
    assert [run["frames"][0]["drawn"] for run in runs] == [0, 1]
    for option, message in [("margin=65", "0 to 64"), ("margn=1", "margin")]:
        assert message in cullbench("run", scene, "--culler", f"{culler},{option}", code=2).stderr


def test_a_bare_name_is_a_file_in_this_folder_and_may_be_chained(
    cullbench, cases, minimal, tmp_path
):
    shutil.copy(minimal, tmp_path / "my c++ culler.so")
    scene = cases / "occluder-very-close.json"
    chained = replay(cullbench, scene, "plugin:file=my c++ culler.so+graph")
    assert hashes(chained) == hashes(replay(cullbench, scene, "graph"))


def test_a_larger_table_from_a_later_release_loads(cullbench, cases, faulty):
    scene = cases / "whip-turn.json"
    run = replay(cullbench, scene, faulty("table->size = sizeof later"))
    assert hashes(run) == hashes(replay(cullbench, scene, "frustum"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("table->version = 99", "version 99; this build loads 1 to"),
        ("table->version = 1, table->camera_kinds = 1", "rebuild it with this cullbench.h"),
        ("table->size = 16", "size is 16 bytes"),
        ("table = NULL", "returned no table"),
        ("table->cull = NULL", "has no cull"),
        ("table->name = NULL", "has no name"),
        ('static const char *const s[] = {"a,b", NULL}; table->stages = s', '"a,b"'),
    ],
)
def test_a_bad_table_is_refused_with_its_file_and_cause(
    cullbench, cases, faulty, tmp_path, fault, message
):
    scene = cases / "whip-turn.json"
    done = cullbench("run", scene, "--culler", faulty(fault), "--csv", "out.csv", code=1)
    assert "mine.so" in done.stderr
    assert message in done.stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ('complaint = "its tree is full"', "its tree is full"),
        ("abort()", "crashed"),
        ("for (;;) sleep(9)", "no answer in 0.5 seconds"),
    ],
)
def test_a_failure_in_a_frame_names_the_plugin_and_the_frame(
    cullbench, faulty, tmp_path, later, message
):
    write_scene(tmp_path)
    fault = "table->cull = cull_with_fault; table->failure = complain"
    culler = faulty(fault, f"-DLATER={later}", "-include", "unistd.h")
    env = {"CULLBENCH_TIMEOUT": "0.5"} if "sleep" in later else {}
    done = cullbench("run", "scene.json", "--culler", culler, "--csv", "a.csv", code=None, env=env)
    assert done.returncode != 0
    assert message in done.stderr
    assert "frame 2" in done.stderr
    assert "mine.so" in done.stderr or "culler minimal" in done.stderr
    assert not list(tmp_path.glob("*a.csv*"))


def test_a_plugin_stays_loaded_and_hears_of_each_worlds_bounds_and_loading(
    cullbench, faulty, tmp_path
):
    for name in "ab":
        write_scene(tmp_path / name, name, frames=1)
    culler = faulty(
        "table->cull = cull_with_fault; table->create = create_counted; table->loaded = count_load"
    )
    once = ["--repeat", 1, "--warmup", 0, "--json", "-"]
    done = cullbench("run", "a/scene.json", "b/scene.json", "--culler", culler, *once)
    first, second = (run["frames"][0]["chunks_scanned"] for run in json.loads(done.stdout)["runs"])
    assert first % 100 == second % 100 == 2  # the top of the world
    assert 0 < first // 100 % 100 < second // 100 % 100  # calls of `loaded`
    assert second // 10000 == first // 10000 + 1  # cullers made


def test_a_plugins_own_error_is_passed_on(cullbench, cases, faulty):
    culler = faulty("table->create = refuse")
    done = cullbench("run", cases / "whip-turn.json", "--culler", culler, code=1)
    assert "this culler needs a GPU" in done.stderr


def test_a_file_that_is_no_plugin_is_refused(cullbench, cases, compile_plugin, tmp_path):
    (tmp_path / "other.c").write_text("int answer(void) { return 42; }\n")
    for culler, code, message in [
        (compile_plugin("other.c"), 1, "does not define cullbench_plugin"),
        ("plugin:file=other.c", 1, "cannot load other.c"),
        ("plugin:file=absent.so", 1, "cannot load absent.so"),
        ("plugin", 2, "needs file="),
    ]:
        done = cullbench("run", cases / "whip-turn.json", "--culler", culler, code=code)
        assert message in done.stderr


def test_embree_gets_every_case_right_but_gaps_between_its_rays(cullbench, cases, embree):
    expected = json.loads((cases / "expected.json").read_text())
    wrong = set()
    for case, answer in expected.items():
        drawn = last_drawn(cullbench, cases / f"{case}.json", embree)
        if answer.get("hidden") in drawn or (
            "visible" in answer and answer["visible"] not in drawn
        ):
            wrong.add(case)
    assert wrong == {"sub-pixel-gap"}


def test_embree_is_called_lossy(cullbench, cases, embree):
    assert "lossy" in cullbench("run", cases / "whip-turn.json", "--culler", embree).stdout


def test_embree_sees_out_of_rock_as_far_as_the_next_wall(cullbench, embree, tmp_path):
    boxes = [
        {"block": "stone", "min": [0, 0, 0], "max": [16, 16, 16]},
        {"block": "stone", "min": [-64, -64, 40], "max": [80, 80, 41]},
        {"block": "stone", "min": [0, 0, 70], "max": [16, 16, 71]},
    ]
    scene = {
        "world": {"blocks": {"stone": "opaque"}, "boxes": boxes},
        "path": {"frames": [{"x": 8, "y": 8, "z": 8, "yaw": 0, "pitch": 0}]},
    }
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    drawn = last_drawn(cullbench, "scene.json", embree)
    assert [0, 0, 2] in drawn
    assert [0, 0, 4] not in drawn


def test_embree_follows_chunks_that_stream_in(cullbench, cases, embree):
    scene = cases / "block-edit.json"
    run = replay(cullbench, scene, embree, "--stream", "--preload", "--truth", "--screen", "128x72")
    assert run["summary"]["false_culls"] == 0
    assert run["frames"][0]["culled"] > 0
