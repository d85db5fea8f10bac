"""compare, --shard and merge, and reading results back."""

import csv
import io
import json
import shlex
import shutil

import pytest

SWITCHES = ["cheap-transform", "world-frustum", "visible-faces", "near-far", "subchunk-levels"]
QUICK = ["--repeat", 1, "--warmup", 0]


@pytest.fixture(autouse=True)
def _data(root, tmp_path):
    shutil.copytree(root / "tests/data/replay", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def compare(cullbench):
    def runs(*args):
        done = cullbench("compare", "wall.json", *QUICK, *args, "--json", "-")
        return json.loads(done.stdout)["runs"]

    return runs


def switches_on(run):
    opts = run["settings"]["opts"]
    return {"all": SWITCHES, "none": []}.get(opts, opts.split(","))


def counts(run):
    return [{k: v for k, v in frame.items() if not k.endswith("ms")} for frame in run["frames"]]


def configs(runs):
    return [run["config"] for run in runs]


def test_the_ladder_adds_one_switch_at_a_time(compare):
    runs = compare("--ladder")
    assert [switches_on(run) for run in runs] == [SWITCHES[:count] for count in range(6)]
    assert configs(runs) == ["raster none"] + [f"raster +{name}" for name in SWITCHES]
    assert counts(runs[0]) != counts(runs[-1])


def test_ablation_leaves_one_switch_out_at_a_time(compare):
    left_out = [set(SWITCHES) - set(switches_on(run)) for run in compare("--ablate")]
    assert left_out == [set()] + [{name} for name in SWITCHES]


def test_all_32_combinations_share_their_candidates(compare):
    runs = compare("--all-opts", "--frames", "2:3")
    assert len({tuple(switches_on(run)) for run in runs}) == len(set(configs(runs))) == 32
    assert {run["summary"]["candidates"] for run in runs} == {17}


def test_a_specs_keys_win_over_the_flags(compare):
    keys = ",".join(f"{name}=on" for name in SWITCHES)
    off, on = compare("--opts", "none", "--culler", "raster", "--culler", f"raster:{keys}")
    assert counts(on) == counts(compare()[0]) != counts(off)
    assert counts(compare("--no-visible-faces")[0]) == counts(
        compare("--culler", "raster:visible-faces=off")[0]
    )
    (run,) = compare("--label", "flag", "--culler", "raster:label=key,isa=scalar")
    assert (run["config"], run["isa"]) == ("key", "scalar")


def test_every_run_gets_its_own_name(compare):
    assert configs(compare("--culler", "graph", "--culler", "graph")) == ["graph", "graph #2"]
    runs = compare("--label", "ci", "--culler", "graph", "--culler", "frustum")
    assert configs(runs) == ["ci graph", "ci frustum"]
    runs = compare("--culler", "frustum", "--culler", "raster:label=r", "--ablate")
    assert configs(runs)[:3] == ["frustum", "r all", "r no-cheap-transform"]


def test_sweeps_multiply_and_reach_the_link_that_has_the_key(compare):
    runs = compare(
        *["--culler", "frustum", "--culler", "grid+frustum", "--truth"],
        *["--sweep", "threshold=0.1,1", "--sweep", "distance=1,6"],
    )
    cullers = ["frustum", "grid:threshold=0.1+frustum", "grid:threshold=1+frustum"]
    assert configs(runs) == [f"{name} distance={d}" for name in cullers for d in (1, 6)]
    # Runs share the ray caster's answers only where their views are the same.
    for run in runs[:2]:
        (alone,) = compare(
            "--culler", "frustum", "--truth", "--distance", run["settings"]["distance"]
        )
        assert counts(run) == counts(alone)
    assert len({run["summary"]["truly_visible"] for run in runs}) == 2


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--sweep distanse=1,2", 'did you mean "distance"'),
        ("--sweep inste=1,2", 'did you mean "inset"'),
        ("--sweep distance=1,,2", "empty"),
        ("--sweep distance=1,999", "0 to 128"),
        ("--sweep distance", "KEY=A,B,C"),
        ("--ladder --culler graph", "switches"),
        ("--ladder --no-near-far", "switches"),
        ("--all-opts" + " --sweep inset=0,1,2,3,4,5,6" * 3, "10000 runs"),
        ("wall.json", '"name"'),
    ],
)
def test_a_comparison_that_makes_no_sense_is_refused(cullbench, args, message):
    assert message in cullbench("compare", "wall.json", *args.split(), code=2).stderr


def test_the_table_marks_lossy_cullers(cullbench):
    specs = ["raster", "raster:inset=0", "graph+grid"]
    text = cullbench("compare", "wall.json", *[f"--culler={spec}" for spec in specs]).stdout
    lossy = [line.split()[0] for line in text.splitlines() if "(lossy)" in line]
    assert lossy == specs[1:]


def test_cullers_leave_each_others_columns_empty(cullbench):
    args = ["compare", "wall.json", "--culler", "frustum", "--culler", "raster"]
    rows = list(csv.DictReader(io.StringIO(cullbench(*args, "--csv", "-").stdout)))
    assert [row["config"] for row in rows] == ["frustum"] * 4 + ["raster"] * 4
    assert [row["draw_ms"] == "" for row in rows] == [True] * 4 + [False] * 4
    lines = map(json.loads, cullbench(*args, "--visible", "-").stdout.splitlines())
    drawn = [(line["config"], str(len(line["chunks"]))) for line in lines]
    assert drawn == [(row["config"], row["drawn"]) for row in rows]


@pytest.mark.parametrize("count", [3, 7])
def test_merged_shards_equal_one_run(cullbench, root, count):
    args = ["compare", "wall.json", root / "tests/data/cases/whip-turn.json", *QUICK]
    args += ["--culler", "frustum", "--culler", "graph", "--culler", "raster"]
    files = [f"shard-{index}.json" for index in range(1, count + 1)]
    for index, file in enumerate(files, 1):
        cullbench(*args, "--shard", f"{index}/{count}", "--json", file)
    whole = json.loads(cullbench(*args, "--json", "-").stdout)["runs"]
    done = cullbench("merge", *reversed(files), "--json", "-")
    merged = json.loads(done.stdout)["runs"]
    for key in ("scene", "config", "order", "inputs", "settings"):
        assert [run[key] for run in merged] == [run[key] for run in whole]
    assert list(map(counts, merged)) == list(map(counts, whole))
    assert done.stderr == ""
    assert f"shard 1/{count} is missing" in cullbench("merge", *files[1:]).stderr


def test_results_survive_being_read_and_written_elsewhere(cullbench, tmp_path):
    args = ["--truth", "--stream", "--preload", "--arrivals", 9, "--frames", "1:3", "--fov", 50.5]
    spec = "recorded:file=wall-missing-one.jsonl+raster:async=on"
    cullbench("run", "wall.json", *args, "--culler", spec, "--no-near-far", "--json", "a.json")
    (tmp_path / "far").mkdir()
    cullbench("merge", "a.json", "--json", "far/b.json")
    assert '"../wall.json"' in (tmp_path / "far/b.json").read_text()
    assert (
        cullbench("merge", "far/b.json", "--json", "-").stdout == (tmp_path / "a.json").read_text()
    )


def test_a_runs_arguments_repeat_it_from_its_files_folder(cullbench, tmp_path):
    (tmp_path / "far").mkdir()
    args = ["--path", "orbit", "--length", 3, "--no-near-far", "--stream", "--workers", 0]
    cullbench("run", "wall.json", *args, *QUICK, "--json", "far/a.json")
    (run,) = json.loads((tmp_path / "far/a.json").read_text())["runs"]
    words = shlex.split(run["arguments"])
    done = cullbench("run", *words, *QUICK, "--json", "-", cwd=tmp_path / "far")
    assert counts(json.loads(done.stdout)["runs"][0]) == counts(run)


def test_a_file_of_schema_1_still_reads_and_keeps_its_machine(cullbench, tmp_path):
    old = json.loads((tmp_path / "schema-1.json").read_text())
    cullbench("run", "wall.json", "--json", "new.json")
    merged = json.loads(cullbench("merge", "new.json", "schema-1.json", "--json", "-").stdout)
    for run, stored in zip(merged["runs"][1:], old["runs"], strict=True):
        assert run["frames"] == stored["frames"]
        for key, value in stored["summary"].items():
            if key == "means":
                assert run["summary"][key].items() >= value.items()
            elif key not in ("passes", "pass_ms"):
                assert run["summary"][key] == value
        for own, old_pass in zip(
            run["summary"]["passes"], stored["summary"]["passes"], strict=True
        ):
            assert own.items() >= old_pass.items()
        assert run["summary"]["memory_bytes"] is None
        assert run["summary"].get("quad_efficiency_pct") is None
        assert (run["tool"], run["machine"]) == (old["tool"], old["machine"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"schema": 1', '"schema": 2', "schema is 2"),
        ('"schema": 1,', "", 'no "schema"'),
        ('"candidates": 17', '"candidates": -17', "candidates"),
        ('"frame": 1,', '"frame": 0,', "frame 0 comes after frame 0"),
        ('"world_hash": "', '"world_hash": "z', "hexadecimal"),
        ('"counters": []', '"counters": ["drawn"]', "two columns"),
        ('"config": "recorded:file=wall-missing-one.jsonl"', '"config": "frustum"', "two runs"),
    ],
)
def test_damaged_results_are_refused_with_their_place(cullbench, tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text((tmp_path / "schema-1.json").read_text().replace(old, new))
    said = cullbench("merge", "bad.json", "--json", "out.json", code=1).stderr
    assert "bad.json" in said
    assert message in said
    assert not (tmp_path / "out.json").exists()


def test_merge_refuses_a_run_twice_and_spares_its_inputs(cullbench):
    assert "--label" in cullbench("merge", "schema-1.json", "schema-1.json", code=1).stderr
    assert "input" in cullbench("merge", "schema-1.json", "--json", "schema-1.json", code=2).stderr


@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("distance=1..3", "1 2 3"),
        ("distance=0, 2 .. 7:2,9", "0 2 4 6 9"),
        ("distance=1..8:x2", "1 2 4 8"),
        ("threshold=0.1..0.7:0.2", "0.1 0.3 0.5 0.7"),
    ],
)
def test_a_sweep_takes_ranges(compare, sweep, values):
    runs = compare("--culler", "grid", "--sweep", sweep)
    assert [run["sweep"]["values"][sweep.split("=")[0]] for run in runs] == values.split()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("4..1", "must go upward"),
        ("0.5..1", "needs a step"),
        ("1..4:0", "a step above 0"),
        ("0..4:x2", "a start above 0"),
        ("0..1:1e-9", "more than 10000 values"),
    ],
)
def test_a_range_that_makes_no_sense_is_refused(cullbench, values, message):
    said = cullbench("compare", "wall.json", "--sweep", f"distance={values}", code=2).stderr
    assert "--sweep" in said and message in said
