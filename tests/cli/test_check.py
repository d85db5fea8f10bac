"""`check`: inputs, false culls, cull rates and --update."""

import json
import shlex

import pytest
from gate_support import COUNTS, edit, finding, load, verdicts, write_scene

LOSSY = "grid:threshold=1"


@pytest.fixture
def record(cullbench, tmp_path):
    """Saves a run under one config name, whatever its culler, as two builds would."""
    write_scene(tmp_path)

    def run(file, culler="raster", *more):
        cullbench("run", "scene.json", "--culler", culler, "--label", "ours", "--json", file, *more)
        return tmp_path / file

    return run


def use_culler(culler):
    """Edits a baseline so that repeating it behaves like a build whose culler has changed."""
    return lambda results: results["runs"][0]["settings"].update(culler=culler)


def test_a_baseline_repeats_exactly_from_another_folder(cullbench, tmp_path):
    write_scene(tmp_path / "a")
    cullbench("compare", "a/scene.json", "--ladder", "--truth", "--json", "a/base.json")
    (tmp_path / "a").rename(tmp_path / "b")
    check = verdicts(cullbench, "b/base.json", *COUNTS, "--exact", "--strict")
    assert [run["verdict"] for run in check["runs"]] == ["same"] * 6
    assert check["gates"] == {"correctness": "same", "culling": "same", "time": "skipped"}


def test_a_file_is_the_same_as_itself_in_every_gate(cullbench, record):
    base = record("base.json", "raster", "--repeat", 1)
    check = verdicts(cullbench, base, base, "--strict", "--exact")
    assert set(check["gates"].values()) == {"same"}


def test_less_culling_names_both_values_and_frames_that_replay(cullbench, record):
    base, new = record("base.json"), record("new.json", "frustum")
    text = cullbench("check", base, new, *COUNTS, code=3).stdout
    rate = finding(verdicts(cullbench, base, new, *COUNTS, code=3), "cull_pct")
    before = load(base)["runs"][0]
    assert (rate["baseline"], rate["new"]) == (before["summary"]["cull_pct"], 0)
    assert "wall / ours: worse" in text
    assert rate["message"] in text
    highest = sorted((frame["cull_pct"] for frame in before["frames"]), reverse=True)
    assert [worst["baseline"] for worst in rate["worst_frames"]] == highest[:3]
    for worst in rate["worst_frames"]:
        assert worst["command"] in text
        replayed = cullbench(*shlex.split(worst["command"])[1:], "--json", "-").stdout
        (frame,) = json.loads(replayed)["runs"][0]["frames"]
        assert (frame["frame"], frame["cull_pct"]) == (worst["frame"], worst["new"])


def test_more_culling_is_better_but_not_exact(cullbench, record):
    base, new = record("base.json", "frustum", "--truth"), record("new.json", "truth", "--truth")
    assert finding(verdicts(cullbench, base, new, *COUNTS), "cull_pct")["verdict"] == "better"
    check = verdicts(cullbench, base, new, *COUNTS, "--exact", code=3)
    assert finding(check, "visible_hash")["worst_frames"][0]["frame"] == 0


def test_a_new_false_cull_fails_and_earns_no_better_cull_rate(cullbench, record):
    base, new = record("base.json", "frustum", "--truth"), record("new.json", LOSSY, "--truth")
    check = verdicts(cullbench, base, new, *COUNTS, code=3)
    assert check["gates"]["correctness"] == "worse"
    rate = finding(check, "cull_pct")
    assert rate["new"] > rate["baseline"]
    assert check["gates"]["culling"] == "incomparable"
    assert "no gain" in rate["message"]
    assert "--truth" in finding(check, "false_culls")["worst_frames"][0]["command"]
    assert verdicts(cullbench, new, *COUNTS)["gates"]["correctness"] == "same"


def test_a_mended_false_cull_does_not_excuse_a_new_one(cullbench, record, tmp_path):
    def move(results):
        frames = results["runs"][0]["frames"]
        frames[0]["false_culls"] -= 1
        frames[4]["false_culls"] += 1

    base = record("base.json", LOSSY, "--truth")
    edit(base, tmp_path / "new.json", move)
    found = finding(verdicts(cullbench, base, "new.json", code=3), "false_culls")
    assert [worst["frame"] for worst in found["worst_frames"]] == [4]


def test_changed_sets_are_put_to_the_truth_when_the_baseline_has_none(cullbench, record):
    base = record("base.json", "frustum")
    edit(base, base, use_culler(LOSSY))
    assert verdicts(cullbench, base, *COUNTS, code=3)["gates"]["correctness"] == "worse"
    edit(base, base, use_culler("beam"))
    assert verdicts(cullbench, base, *COUNTS)["gates"]["correctness"] == "same"


def test_leaving_out_the_truth_does_not_hide_false_culls(cullbench, record):
    base, new = record("base.json", "frustum", "--truth"), record("new.json", LOSSY)
    assert "without --truth" in cullbench("check", base, new, *COUNTS, code=1).stderr


@pytest.mark.parametrize(
    ("tolerances", "code"),
    [
        ({}, 3),
        ({"*": {"pixels_tested": 10}}, 0),
        ({"*": {"pixels_tested": 9.9}}, 3),
        ({"*": {"counters": "50%"}, "comment": "roomy"}, 0),
        ({"*": {"counters": "0.0001 %"}}, 3),
        ({"*": {"counters": "50%", "pixels_tested": 0}}, 3),
        ({"*": {"pixels_tested": 0}, "wall": {"counters": "50%"}}, 0),
        ({"cave": {"pixels_tested": 100}}, 3),
    ],
)
def test_tolerances_apply_by_scene_and_metric(cullbench, record, tmp_path, tolerances, code):
    def more_work(results):
        results["runs"][0]["frames"][2]["pixels_tested"] += 60

    edit(record("base.json"), tmp_path / "new.json", more_work)
    (tmp_path / "t.json").write_text(json.dumps(tolerances))
    cullbench("check", "base.json", "new.json", "--tolerances", "t.json", code=code)


def test_the_first_tolerances_format_still_reads(cullbench, record, root):
    base, new = record("base.json"), record("new.json", "frustum")
    tolerances = root / "tests" / "data" / "gate" / "tolerances-1.json"
    assert not cullbench("check", base, new, *COUNTS, "--tolerances", tolerances).stderr


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ('{"*": {"cull_pc": 1}}', 0, 'did you mean "cull_pct"'),
        ('{"wal": {}}', 0, 'did you mean "wall"'),
        ('{"*":\n{"cull_pct": -1}}', 1, "line 2"),
        ('{"*": {"cull_pct": "1,5%"}}', 1, "cull_pct"),
        ('{"*": {"false_culls": 1}}', 1, "never tolerated"),
        ('{"cull_pct": 1}', 1, "a scene's tolerances"),
        ("[]", 1, "expected an object"),
    ],
)
def test_a_slip_in_the_tolerances_is_pointed_out(cullbench, record, tmp_path, text, code, said):
    base = record("base.json")
    (tmp_path / "t.json").write_text(text)
    done = cullbench("check", base, base, "--tolerances", "t.json", code=code)
    assert "t.json" in done.stderr
    assert said in done.stderr


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda scene: scene["world"]["boxes"].pop(), "the world has changed"),
        (lambda scene: scene["path"]["frames"][3].update(yaw=1), "the path has changed"),
        (lambda scene: scene["path"]["frames"].pop(), "the path has changed"),
        (lambda scene: scene.pop("world"), "cannot be repeated"),
    ],
)
def test_changed_inputs_do_not_pass(cullbench, record, tmp_path, change, said):
    base = record("base.json")
    edit(tmp_path / "scene.json", tmp_path / "scene.json", change)
    assert said in cullbench("check", base, code=1).stderr


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda results: results["runs"].clear(), "missing"),
        (lambda results: results["runs"][0].update(config="other"), "missing"),
        (lambda results: results["runs"][0]["frames"].clear(), "no frames"),
        (lambda results: results["runs"][0]["frames"].pop(), "frames"),
        (lambda results: results["runs"][0]["settings"].update(fov=60), "view has changed"),
    ],
)
def test_results_that_fall_short_do_not_pass(cullbench, record, tmp_path, change, said):
    edit(record("base.json"), tmp_path / "new.json", change)
    assert said in cullbench("check", "base.json", "new.json", code=1).stderr
    cullbench("check", "new.json", "base.json", code=1)


def test_the_frames_are_compared_whatever_the_summary_says(cullbench, record):
    base = record("base.json")
    rate = load(base)["runs"][0]["summary"]["cull_pct"]
    edit(base, base, lambda results: results["runs"][0]["summary"].update(cull_pct=99.5))
    assert finding(verdicts(cullbench, base, *COUNTS), "cull_pct")["baseline"] == rate


def test_a_counter_that_has_gone_does_not_pass(cullbench, record, tmp_path):
    edit(record("base.json"), tmp_path / "new.json", lambda r: r["runs"][0]["counters"].pop())
    assert "no such counter" in cullbench("check", "base.json", "new.json", *COUNTS, code=1).stderr


def test_runs_are_matched_by_name_and_extra_ones_are_noted(cullbench, tmp_path):
    write_scene(tmp_path)
    cullbench("run", "scene.json", "--culler", "graph", "--json", "base.json")
    cullbench("compare", "scene.json", "--culler=frustum", "--culler=graph", "--json", "new.json")
    check = verdicts(cullbench, "base.json", "new.json", *COUNTS)
    assert {run["config"]: run["verdict"] for run in check["runs"]} == {
        "graph": "same",
        "frustum": "skipped",
    }


def test_a_run_that_cannot_be_repeated_does_not_hide_the_others(cullbench, tmp_path):
    write_scene(tmp_path)
    base = tmp_path / "base.json"
    cullbench("compare", "scene.json", "--culler=frustum", "--culler=graph", "--json", base)
    edit(base, base, use_culler("retired"))
    check = verdicts(cullbench, base, *COUNTS, code=1)
    assert [run["verdict"] for run in check["runs"]] == ["incomparable", "same"]


def test_update_accepts_a_changed_world(cullbench, record, tmp_path):
    base = record("base.json", "raster", "--truth")
    edit(tmp_path / "scene.json", tmp_path / "scene.json", lambda s: s["world"]["boxes"].pop())
    assert "the world has changed" in cullbench("check", base, "--update", *COUNTS).stdout
    assert verdicts(cullbench, base, *COUNTS, "--exact")["verdict"] == "same"
    assert load(base)["runs"][0]["settings"]["truth"]


def test_update_takes_a_second_file_from_another_folder(cullbench, record, tmp_path):
    (tmp_path / "out").mkdir()
    base, new = record("base.json"), record("out/new.json", "frustum")
    cullbench("check", base, new, "--update")
    assert load(base)["runs"][0]["frames"] == load(new)["runs"][0]["frames"]
    cullbench("check", base, *COUNTS, "--exact")


def test_the_baseline_survives_a_failed_update_and_a_careless_output(cullbench, record, tmp_path):
    base = record("base.json")
    before = base.read_bytes()
    cullbench("check", base, "--json", base, code=2)
    cullbench("check", base, *COUNTS, "--markdown", "scene.json", code=2)
    (tmp_path / "scene.json").unlink()
    assert "would lose a run" in cullbench("check", base, "--update", code=1).stderr
    assert base.read_bytes() == before
    assert [file.name for file in tmp_path.iterdir() if file.is_file()] == ["base.json"]


@pytest.mark.parametrize(
    "args",
    [
        ["new.json", "--against", "other"],
        ["--against", "other", *COUNTS],
        ["--exact", "--gates", "time"],
        ["--gates", "speed"],
        ["--max-ms", "-1"],
    ],
)
def test_options_that_cannot_be_honoured_are_refused(cullbench, args):
    cullbench("check", "base.json", *args, code=2)
