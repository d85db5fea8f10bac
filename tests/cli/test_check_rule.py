"""A check that checked nothing, or saw a conservative culler drop a visible chunk, never passes."""

import shlex
import shutil

import pytest
from gate_support import COUNTS, PLUGIN, build_plugin, edit, finding, load, verdicts, write_scene

# Chunk 0,0,1 holds the window, straight ahead of the camera.
WINDOW = "(pos.x == 0 && pos.y == 0 && pos.z == 1)"


@pytest.fixture
def record(cullbench, tmp_path):
    """Builds the plug-in with these macros, and saves a run of it."""
    write_scene(tmp_path)

    def run(file, *args, **macros):
        build_plugin(tmp_path, **macros)
        cullbench("run", "scene.json", *PLUGIN, "--json", file, *args)
        return tmp_path / file

    return run


def edit_scene(tmp_path, change):
    edit(tmp_path / "scene.json", tmp_path / "scene.json", change)


# ---- False culls ----


@pytest.mark.posix
@pytest.mark.parametrize("truth", [[], ["--truth"]])
def test_dropping_everything_never_passes_or_becomes_the_baseline(cullbench, record, truth):
    base = record("base.json", *truth)
    before = base.read_bytes()
    new = record("new.json", drop_if=1)
    cullbench("check", base, *COUNTS, code=3)
    assert "without --truth" in cullbench("check", base, new, *COUNTS, code=1).stderr
    for args in ([], ["--gates", "culling"], [new]):
        done = cullbench("check", base, *args, "--update", code=1 if truth and new in args else 3)
        assert "not updated" in done.stderr
        assert base.read_bytes() == before


@pytest.mark.posix
def test_a_changed_world_does_not_smuggle_false_culls_in(cullbench, record, tmp_path):
    base = record("base.json")
    build_plugin(tmp_path, drop_if=WINDOW)
    edit_scene(tmp_path, lambda scene: scene["world"]["boxes"].pop())
    cullbench("check", base, "--update", code=3)


@pytest.mark.posix
def test_an_intended_change_updates_without_the_truth(cullbench, record):
    base = record("base.json", keep_hidden=1)
    old = shutil.copy(base, base.with_name("old.json"))
    new = record("new.json")
    cullbench("check", base, "--update")
    cullbench("check", old, new, "--update")
    for updated in (base, old):
        assert load(updated)["runs"][0]["summary"]["cull_pct"] > 0


@pytest.mark.posix
def test_two_files_do_not_run_the_plugins_that_they_name(cullbench, record, tmp_path):
    base, new = record("base.json", keep_hidden=1), record("new.json")
    build_plugin(tmp_path, at_prepare="abort()")
    assert "without --truth" in cullbench("check", base, new, *COUNTS, code=1).stderr


def test_two_files_of_a_built_in_culler_are_scored_by_replay(cullbench, tmp_path):
    write_scene(tmp_path)
    for file, culler in (("base", "frustum"), ("good", "beam"), ("bad", "grid:threshold=1")):
        cullbench("run", "scene.json", "--culler", culler, "--label", "ours", "--json", file)
    cullbench("check", "base", "good", *COUNTS, "--tolerances", write_loose(tmp_path))
    assert verdicts(cullbench, "base", "bad", *COUNTS, code=3)["gates"]["correctness"] == "worse"
    # A file that this build does not reproduce proves nothing.
    edit(
        tmp_path / "bad", tmp_path / "bad", lambda r: r["runs"][0]["settings"].update(culler="beam")
    )
    cullbench("check", "base", "bad", *COUNTS, code=1)


def write_loose(folder):
    (folder / "loose.json").write_text('{"*": {"counters": 1e9}}')
    return "loose.json"


@pytest.mark.posix
def test_a_baseline_with_false_culls_does_not_excuse_them(cullbench, record, tmp_path):
    base = record("base.json", "--truth", drop_if=WINDOW)
    for args in (COUNTS, ["--gates", "culling"], [base], [base, "--gates", "time"], ["--update"]):
        cullbench("check", base, *args, code=3)
    build_plugin(tmp_path)
    assert "--update" in cullbench("check", base, "--gates", "correctness", code=1).stderr
    cullbench("check", base, "--update")
    cullbench("check", base, *COUNTS)


@pytest.mark.posix
@pytest.mark.parametrize("frame", range(6))
def test_a_culler_that_never_worked_is_found_in_any_frame(cullbench, record, frame):
    """The broken frame culls least, so that no choice of likely frames would find it."""
    base = record(
        "base.json", drop_if=f"{WINDOW} && frame == {frame}", keep_hidden=f"frame == {frame}"
    )
    (lost,) = finding(verdicts(cullbench, base, *COUNTS, code=3), "false_culls")["chunks"]
    assert (lost["chunk"], lost["first_frame"]) == ([0, 0, 1], frame)
    cullbench("check", base, "--update", code=3)


def test_two_files_with_the_same_holes_do_not_pass(cullbench, tmp_path):
    write_scene(tmp_path)
    (tmp_path / "none.jsonl").write_text(
        "".join(f'{{"frame": {i}, "chunks": []}}\n' for i in range(6))
    )
    cullbench("run", "scene.json", "--culler", "recorded:file=none.jsonl", "--json", "base.json")
    cullbench("check", "base.json", "base.json", *COUNTS, code=3)


@pytest.mark.posix
def test_a_run_that_only_the_new_file_has_is_held_to_the_rule(cullbench, record):
    base = record("base.json", "--truth")
    bad = record("bad.json", "--truth", "--label", "other", drop_if=WINDOW)
    cullbench("merge", base, bad, "--json", "new.json")
    cullbench("check", base, "new.json", code=3)
    cullbench("check", base, "new.json", "--update", code=3)


@pytest.mark.posix
def test_a_culler_may_turn_lossy_on_purpose_but_not_show_nothing(cullbench, record, tmp_path):
    base = record("base.json", "--truth")
    build_plugin(tmp_path, lossy=1, drop_if=1)
    assert "every visible chunk" in cullbench("check", base, "--update", code=3).stderr
    build_plugin(tmp_path, lossy=1, drop_if=WINDOW)
    cullbench("check", base, *COUNTS, code=3)
    assert "calls itself lossy" in cullbench("check", base, "--update").stdout
    cullbench("check", base, *COUNTS)


@pytest.mark.posix
def test_a_lossy_culler_without_the_truth_cannot_lose_more_unseen(cullbench, record, tmp_path):
    base = record("base.json", lossy=1)
    build_plugin(tmp_path, lossy=1, drop_if=WINDOW)
    assert "without --truth" in cullbench("check", base, *COUNTS, code=1).stderr


@pytest.mark.posix
def test_wrongly_culled_chunks_are_grouped(cullbench, record, tmp_path):
    base = record("base.json", "--truth")
    beside = "(pos.x == 1 && pos.y == 0 && pos.z == 1)"
    build_plugin(tmp_path, drop_if=f"({WINDOW} && frame == 5) || ({beside} && frame >= 2)")
    text = cullbench("check", base, *COUNTS, "--json", "out.json", code=3).stdout
    found = finding(load(tmp_path / "out.json")["check"], "false_culls")
    keys = ("chunk", "frames", "first_frame", "last_frame")
    assert [[lost[key] for key in keys] for lost in found["chunks"]] == [
        [[1, 0, 1], 4, 2, 5],
        [[0, 0, 1], 1, 5, 5],
    ]
    assert f"chunk 1,0,1, in 4 frames from 2 to 5: {found['chunks'][0]['command']}" in text
    done = cullbench(*shlex.split(found["chunks"][0]["command"])[1:], code=None)
    assert (tmp_path / "frame-2.png").exists() or "libpng" in done.stderr


@pytest.mark.posix
def test_a_thinned_baseline_reaches_a_late_bug_and_its_command_shrinks_it(cullbench, tmp_path):
    def stand_still(scene):
        scene["path"]["frames"] *= 50

    write_scene(tmp_path)
    edit_scene(tmp_path, stand_still)
    build_plugin(tmp_path)
    cullbench("run", "scene.json", *PLUGIN, "--frames", "0:300:25", "--json", "base.json")
    build_plugin(tmp_path, drop_if=f"{WINDOW} && frame > 260")
    found = finding(verdicts(cullbench, "base.json", *COUNTS, code=3), "false_culls")
    assert found["chunks"][0]["first_frame"] == 275
    cullbench(*shlex.split(found["reduce"])[1:])
    assert load(tmp_path / "case.json")["world"]["boxes"]


@pytest.mark.posix
def test_a_culler_that_breaks_after_the_scored_pass_does_not_pass(cullbench, record, tmp_path):
    base = record("base.json", "--truth")
    build_plugin(tmp_path, drop_if="calls >= 12")
    assert "from pass to pass" in cullbench("check", base, *COUNTS, code=1).stderr
    cullbench("check", base, "--gates", "correctness", code=1)
    base = record("base.json", "--repeat", 1, "--warmup", 0)
    build_plugin(tmp_path, drop_if="calls >= 12")
    assert "from pass to pass" in cullbench("check", base, *COUNTS, code=1).stderr


# ---- Nothing to check ----


@pytest.mark.parametrize("change", [{"distance": 4}, {"fov": 50}, {"screen": "160x90"}])
def test_an_edited_view_does_not_pass_until_it_is_accepted(cullbench, tmp_path, change):
    write_scene(tmp_path)
    cullbench("run", "scene.json", "--label", "ours", "--json", "base.json")
    edit_scene(tmp_path, lambda scene: scene.update(change))
    assert "the view has changed" in cullbench("check", "base.json", *COUNTS, code=1).stderr
    cullbench("check", "base.json", "--update")
    cullbench("check", "base.json", *COUNTS)
    write_scene(tmp_path)
    cullbench("check", "base.json", *COUNTS, code=1)


def test_an_option_still_overrides_an_edited_scene(cullbench, tmp_path):
    write_scene(tmp_path)
    cullbench("run", "scene.json", "--distance", 5, "--label", "ours", "--json", "base.json")
    edit_scene(tmp_path, lambda scene: scene.update(distance=3))
    cullbench("check", "base.json", *COUNTS)


def test_the_first_releases_baselines_are_checked_with_the_view_that_they_hold(
    cullbench, root, tmp_path
):
    write_scene(tmp_path)
    base = shutil.copy(root / "tests" / "data" / "gate" / "baseline-1.json", tmp_path)
    check = verdicts(cullbench, base, *COUNTS, "--exact")
    assert [run["verdict"] for run in check["runs"]] == ["same"] * 3
    edit_scene(tmp_path, lambda scene: scene.update(distance=3))
    cullbench("check", base, *COUNTS, "--exact")


def test_a_path_that_faces_nothing_does_not_pass(cullbench, tmp_path):
    def leave(scene):
        for frame in scene["path"]["frames"]:
            frame["y"] = 5000

    write_scene(tmp_path)
    cullbench("run", "scene.json", "--json", "good.json")
    edit_scene(tmp_path, leave)
    cullbench("run", "scene.json", "--truth", "--json", "base.json")
    for args in (["base.json"], ["base.json"] * 2, ["base.json", "--gates", "time"]):
        assert "no frame has a candidate" in cullbench("check", *args, code=1).stderr
    assert "not updated" in cullbench("check", "good.json", "--update", code=1).stderr


@pytest.mark.parametrize("option", [["--stream"], ["--cold"], ["--unit", "32"]])
def test_runs_of_different_kinds_are_not_compared(cullbench, tmp_path, option):
    write_scene(tmp_path, frames=2)
    for file, more in (("base.json", []), ("new.json", option)):
        cullbench("run", "scene.json", "--label", "ours", "--repeat", 1, "--json", file, *more)
    assert "differ in" in cullbench("check", "new.json", "base.json", code=1).stderr


def cull_one_more(results):
    frame = results["runs"][0]["frames"][0]
    frame.update(culled=frame["culled"] + 1, drawn=frame["drawn"] - 1)


def test_streaming_threads_do_not_excuse_a_fall_in_the_cull_rate(cullbench, tmp_path):
    write_scene(tmp_path)
    base = tmp_path / "base.json"
    cullbench("run", "scene.json", "--stream", "--preload", "--json", base)
    cullbench("check", base, *COUNTS, "--exact", "--strict")
    edit(base, base, cull_one_more)
    rate = finding(verdicts(cullbench, base, *COUNTS, code=3), "cull_pct")
    assert 0 < rate["baseline"] - rate["new"] < 1


def test_counts_that_depended_on_timing_excuse_no_change_without_a_tolerance(cullbench, tmp_path):
    write_scene(tmp_path)
    base = tmp_path / "base.json"
    cullbench("run", "scene.json", "--json", base)
    edit(base, base, lambda results: results["runs"][0].update(exact=False))
    cullbench("check", base, *COUNTS)
    edit(base, base, cull_one_more)
    assert "depended on timing" in cullbench("check", base, *COUNTS, code=1).stderr
    (tmp_path / "t.json").write_text('{"*": {"cull_pct": 1}}')
    cullbench("check", base, *COUNTS, "--tolerances", "t.json")


# ---- Plug-ins that end the program ----


@pytest.mark.posix
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"at_cull": "exit(0)"}, "called exit"),
        ({"at_cull": "quick_exit(0)"}, "called exit"),
        ({"at_cull": "_exit(0)"}, "called exit"),
        ({"at_destroy": "exit(0)"}, "called exit"),
        ({"at_cull": "*(volatile int *)8 = 0"}, "crashed"),
        ({"at_prepare": "abort()"}, "crashed"),
    ],
)
def test_a_plugin_that_ends_the_program_is_named(cullbench, record, tmp_path, fault, said):
    base = record("base.json")
    build_plugin(tmp_path, **fault)
    files = {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    for args in (
        ["check", base, "--update"],
        ["run", "scene.json", *PLUGIN],
        ["run", "scene.json", *PLUGIN, "--stream"],
        ["compare", "scene.json", "--culler=raster", *PLUGIN, "--culler=beam"],
    ):
        assert f"mine.so {said}" in cullbench(*args, "--csv", "out.csv", code=1).stderr
        assert files == {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
