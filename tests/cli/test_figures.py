"""Speed-ups, the worst frame, units, quads, memory, and the habits that users bring."""

import csv
import io
import json
import os
import shutil
import subprocess

import pytest

QUICK = ["--repeat", 1, "--warmup", 0]


@pytest.fixture(autouse=True)
def _data(root, tmp_path):
    shutil.copytree(root / "tests/data/replay", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def compare(cullbench):
    def runs(*args, scene="wall.json"):
        return json.loads(cullbench("compare", scene, *QUICK, *args, "--json", "-").stdout)["runs"]

    return runs


@pytest.fixture(scope="module")
def probe(root, tmp_path_factory):
    file = tmp_path_factory.mktemp("probe") / "probe.so"
    source = root / "tests/data/plugins/probe.c"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{root / 'src'}", source, "-o", file], check=True)
    return f"plugin:file={file}"


@pytest.fixture
def minimal(binary):
    return f"plugin:file={binary.parent / 'examples' / 'minimal.so'}"


@pytest.fixture
def with_times(cullbench, tmp_path):
    """Reads two runs with these frame times and pass totals. Gives the second, and the table."""

    def read(*sides):
        cullbench("compare", "wall.json", *QUICK, "--culler", "graph,beam", "-o", "r.json")
        results = json.loads((tmp_path / "r.json").read_text())
        for run, (frames, passes) in zip(results["runs"], sides, strict=True):
            for frame, ms in zip(run["frames"], frames, strict=True):
                frame["ms"] = ms
            run["summary"]["passes"] = [{"total_ms": ms, "ms_p50": 1, "ms_p95": 1} for ms in passes]
        (tmp_path / "r.json").write_text(json.dumps(results))
        text = cullbench("merge", "r.json", "-o", "out.json").stdout
        return json.loads((tmp_path / "out.json").read_text())["runs"][1], text

    return read


def steady(ms):
    return [ms] * 4, [4 * ms] * 5


def column(run, name):
    return [frame[name] for frame in run["frames"]]


# ---- Speed-ups ----


@pytest.mark.parametrize(
    ("reference", "own", "text"),
    [
        (0.113, 0.103, "1.10x"),
        (0.0554, 1, "18x slower"),
        (1, 2.5, "2.50x slower"),
        (35.2, 1, "35.2x"),
        (1.01, 1, "~1.01x"),
    ],
)
def test_the_speed_up_is_the_ratio_of_the_means_beside_it(with_times, reference, own, text):
    run, table = with_times(steady(reference), steady(own))
    assert run["speedup"]["ratio"] == pytest.approx(reference / own)
    assert run["speedup"]["text"] == text
    assert f" {text} " in next(line for line in table.splitlines() if line.startswith("beam"))
    assert ("Noise could explain" in table) == run["speedup"]["within_noise"] == ("~" in text)


def test_passes_that_disagree_make_a_difference_doubtful_but_do_not_move_it(with_times):
    run, _ = with_times(([1.2] * 4, [4.8, 9, 4.8, 8, 8]), ([1] * 4, [7, 4, 6, 4, 4]))
    assert run["speedup"]["text"] == "~1.20x"


@pytest.mark.parametrize(
    ("passes", "doubtful"),
    [([20.7, 20.5, 40], False), ([20.7, 18.5, 21], False), ([20.7, 13, 21], True)],
)
def test_three_passes_vouch_for_a_clear_gap_though_one_was_slow(with_times, passes, doubtful):
    run, _ = with_times(([5.18] * 4, passes), ([3.14] * 4, [12.4, 19, 12.6]))
    assert run["speedup"]["within_noise"] == doubtful


@pytest.mark.parametrize(("reference", "doubtful"), [(1.5, True), (3, False)])
def test_one_pass_vouches_only_for_a_large_difference(with_times, reference, doubtful):
    run, _ = with_times(([reference] * 4, [4 * reference]), ([1] * 4, [4]))
    assert run["speedup"]["within_noise"] == doubtful


def test_a_culler_that_reuses_work_is_compared_by_its_mean(with_times):
    run, table = with_times(steady(1), ([0.00002, 0.00003, 8, 0.00002], [8] * 5))
    summary = run["summary"]
    assert run["speedup"]["text"] == "2.00x slower"
    assert (summary["worst_frame"], summary["typical_frame"]) == (2, 0)
    assert summary["slow_frames_pct"] == 25
    assert "0.000025" in table
    assert "beam: 25.0% of the frames take 100.0% of the time" in table
    assert "graph:" not in table


@pytest.mark.parametrize(
    ("args", "references"),
    [
        ("--culler graph,beam --sweep distance=2,4", [0, 1, 0, 1]),
        ("--culler graph,graph --sweep fov=50,90", [0, 1, 0, 1]),
        ("--sweep distance=2,4", [0, 0]),
        ("--sweep distance=2,4 --sweep inset=1,2", [0, 0, 2, 2]),
        ("--culler raster,graph --sweep inset=1,2", [0, 0, 0]),
        ("--culler raster,beam --sweep isa=scalar,auto", [0, 1, 0, 1]),
        ("--ablate --sweep distance=2,4", [0] * 6 + [6] * 6),
    ],
)
def test_a_sweep_compares_like_with_like(compare, args, references):
    runs = compare(*args.split())
    assert [run["speedup"]["over"] for run in runs] == [runs[i]["config"] for i in references]
    for run, index in zip(runs, references, strict=True):
        expected = runs[index]["summary"]["ms_mean"] / run["summary"]["ms_mean"]
        assert run["speedup"]["ratio"] == pytest.approx(expected)


def test_a_swept_run_says_where_it_lies_even_after_a_merge(cullbench):
    args = ["--culler", "graph,raster", "--sweep", "inset=1,2", "--sweep", "distance=3"]
    cullbench("compare", "wall.json", *QUICK, *args, "-o", "r.json")
    runs = json.loads(cullbench("merge", "r.json", "--json", "-").stdout)["runs"]
    assert [run["sweep"] for run in runs] == [
        {"of": "graph", "values": {"distance": "3"}},
        {"of": "raster", "values": {"inset": "1", "distance": "3"}},
        {"of": "raster", "values": {"inset": "2", "distance": "3"}},
    ]


# ---- Switches ----


@pytest.mark.parametrize("flag", ["--ladder", "--ablate", "--all-opts"])
def test_skip_hidden_is_held_off_unless_the_spec_sets_it(compare, flag):
    held = compare(flag, "--frames", 1)
    assert {run["settings"]["culler"] for run in held} == {"raster:skip-hidden=off"}
    asked = compare(flag, "--frames", 1, "--culler", "raster:skip-hidden=on")
    assert {run["settings"]["culler"] for run in asked} == {"raster:skip-hidden=on"}
    hashes = [[column(run, "visible_hash") for run in runs] for runs in (held, asked)]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize(("opts", "default"), [("none", "off"), ("all", "on")])
def test_skip_hidden_saves_work_with_any_switches(compare, root, opts, default):
    specs = "raster,raster:skip-hidden=off,raster:skip-hidden=on"
    runs = compare(
        "--culler", specs, "--opts", opts, "--frames", 1, scene=root / "scenes/walk.json"
    )
    plain, off, on = (column(run, "pixels_written")[0] for run in runs)
    assert on < off
    assert plain == {"on": on, "off": off}[default]
    assert len({column(run, "visible_hash")[0] for run in runs}) == 1


def test_a_plugin_declares_its_own_switches(compare, cullbench, probe):
    def sums(*args):
        return [column(run, "sum_of_options")[0] for run in compare("--culler", probe, *args)]

    assert sums("--ladder") == [0, 1, 3]
    assert sums("--ablate") == [3, 2, 1]
    assert sums("--all-opts") == [0, 1, 2, 3]
    assert sums("--opts", "two") == [6]
    assert sums("--no-near-far") == [7]
    said = cullbench("run", "wall.json", "--culler", probe, "--opts", "twoo", code=2).stderr
    assert 'did you mean "two"' in said
    cullbench("run", "wall.json", "--culler", probe, "--opts", "two", "-o", "r.json")
    (run,) = json.loads(cullbench("merge", "r.json", "--json", "-").stdout)["runs"]
    assert (run["config"], run["settings"]["opts"]) == ("plugin:file=probe.so no-one", "two")


def test_a_sweep_reaches_a_plugin_anywhere_in_a_chain(compare, minimal):
    runs = compare("--culler", f"{minimal}+graph", "--sweep", "margin=1,2")
    assert [run["config"] for run in runs] == [
        f"plugin:file=minimal.so,margin={n}+graph" for n in (1, 2)
    ]
    assert len(compare("--culler", f"{minimal},raster", "--sweep", "inset=1,2")) == 3


# ---- Caches ----


def test_a_timed_pass_rehearses_its_first_frame_and_then_resets(compare, probe):
    (run,) = compare("--culler", probe, "--warmup", 1, "--repeat", 3)
    assert column(run, "jumped_ms") == [0, 0, 0, 0]
    assert column(run, "since_reset_ms") == [0, 1, 2, 3]


def test_cold_empties_the_caches_outside_the_timed_span(compare, probe):
    (warm,), (cold,) = (
        compare("--culler", probe, "--warmup", 1, "--repeat", 5, *more) for more in ([], ["--cold"])
    )
    assert (warm["settings"]["cold"], cold["settings"]["cold"]) == (False, True)
    assert cold["config"].endswith(" cold")
    assert min(column(cold, "memory_ms")) > 8 * min(column(warm, "memory_ms"))
    assert cold["summary"]["ms_p50"] < 1  # Reading 64 MiB takes longer.


def test_the_worst_frame_is_shown_beside_a_typical_one(cullbench, tmp_path):
    text = cullbench("run", "wall.json", "--frames", "1:", "-o", "r.json").stdout
    (run,) = json.loads((tmp_path / "r.json").read_text())["runs"]
    worst = max(run["frames"], key=lambda frame: frame["ms"])
    typical = next(frame for frame in run["frames"] if frame["ms"] == run["summary"]["ms_p50"])
    lines = [line.split() for line in text.splitlines()]
    assert run["summary"]["worst_frame"] == worst["frame"]
    for name in ("frame", "boxes_tested"):
        assert [name, str(worst[name]), str(typical[name])] in lines


# ---- Counts ----

UNITS = {
    "16": lambda x, y, z: (x, y, z),
    "32": lambda x, y, z: (x // 2, y // 2, z // 2),
    "column": lambda x, y, z: (x, z),
}
# Each chunk holds this many lone blocks, of 6 quads each. All are behind a wall but the last two.
BLOCKS = {(0, 0, 4): 1, (1, 1, 5): 2, (0, -1, 4): 3, (-1, 0, 4): 4, (0, 0, 0): 5, (0, 3, 0): 6}
WALL = (0, 0, 1)


@pytest.mark.parametrize("unit", UNITS)
def test_units_and_quads_are_counted_as_defined(cullbench, tmp_path, unit):
    boxes = [{"block": "stone", "min": [0, 0, 16], "max": [16, 16, 17]}]
    for (x, y, z), count in BLOCKS.items():
        for i in range(count):
            low = [16 * x + 2 + 2 * i, 16 * y + 8, 16 * z + 12]
            boxes.append({"block": "stone", "min": low, "max": [n + 1 for n in low]})
    scene = {
        "world": {"blocks": {"stone": "opaque"}, "boxes": boxes},
        "path": {"frames": [{"x": 8, "y": 9.5, "z": 4, "yaw": 0, "pitch": 0}]},
        "screen": "200x200",
        "fov": 50,
    }
    (tmp_path / "s.json").write_text(json.dumps(scene))
    kept = [(0, 0, 4), WALL]
    (tmp_path / "kept.jsonl").write_text(json.dumps({"frame": 0, "chunks": kept}))
    args = ["--culler", "recorded:file=kept.jsonl", "--truth", "--unit", unit]
    cullbench("run", "s.json", *QUICK, *args, "-o", "r.json", "-o", "r.csv", "-o", "v.jsonl")

    def units(chunks):
        return {UNITS[unit](*chunk) for chunk in chunks}

    def quads(some):
        return sum(6 * n for c, n in {**BLOCKS, WALL: 1}.items() if UNITS[unit](*c) in some)

    candidates = units({*BLOCKS, WALL} - {(0, 3, 0)})  # That one is overhead.
    drawn, seen = units(kept), units([(0, 0, 0), WALL])
    hidden = candidates - seen
    expected = {
        "candidates": len(candidates),
        "drawn": len(drawn),
        "culled": len(candidates - drawn),
        "truly_visible": len(seen),
        "false_culls": len(seen - drawn),
        "efficiency_pct": 100 * len(hidden - drawn) / len(hidden),
        "candidate_quads": quads(candidates),
        "drawn_quads": quads(drawn),
        "quad_efficiency_pct": 100 * quads(hidden - drawn) / quads(hidden),
    }
    (run,) = json.loads(cullbench("merge", "r.json", "--json", "-").stdout)["runs"]
    (row,) = csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text()))
    for figures in (run["frames"][0], run["summary"], row):
        assert {name: float(figures[name]) for name in expected} == pytest.approx(expected)
    assert run["settings"]["unit"] == unit
    assert len(run["false_cull_list"]) == expected["false_culls"]
    assert json.loads((tmp_path / "v.jsonl").read_text())["chunks"] == sorted(map(list, kept))


def test_the_table_gives_chunks_and_quads_drawn_a_frame(cullbench, tmp_path):
    text = cullbench("run", "wall.json", "--frames", 1, "-o", "r.json").stdout
    (frame,) = json.loads((tmp_path / "r.json").read_text())["runs"][0]["frames"]
    header, row = (line.replace("mean ms", "mean").split() for line in text.splitlines()[2:4])
    assert row[header.index("drawn")] == str(frame["drawn"])
    assert row[header.index("quads")] == str(frame["drawn_quads"])


def test_each_count_and_rate_in_the_table_follows_from_its_neighbours(cullbench, root):
    words = [root / "scenes/walk.json", *QUICK, "--ladder", "--frames", "::100", "--distance", 8]
    lines = cullbench("compare", *words).stdout.splitlines()
    assert lines[2].split()[-5:] == ["candidates", "culled", "rate", "outside", "drawn"]
    rows = [[float(cell.rstrip("%")) for cell in line.split()[-5:]] for line in lines[3:9]]
    for candidates, culled, rate, outside, drawn in rows:
        assert drawn == pytest.approx(candidates - culled + outside)
        assert rate == pytest.approx(100 * culled / candidates, abs=0.5)
    assert [row[3] > 0 for row in rows] == [True, True, False, False, False, False]


def test_memory_follows_the_culler_and_is_null_where_it_is_not_known(compare, minimal):
    small, large, *unknown = (
        run["summary"]["memory_bytes"]
        for run in compare("--culler", f"raster,raster:width=1280,{minimal}+graph,truth")
    )
    depths = 4 * (1280 - 256) * 128
    assert depths <= large - small < 1.5 * depths
    assert unknown == [None, None]


# ---- Worlds and options ----


@pytest.fixture
def small_world(cullbench, tmp_path):
    """8 chunks wide, with a path that stands 3 chunks from its nearest edges."""
    cullbench("gen", "world", "checkerboard", "--size", 8, "-o", "w.cbw")
    (tmp_path / "p.csv").write_text("x,y,z,yaw,pitch\n1,80,1,0,30\n")
    return ["w.cbw", "--path", "p.csv", "--culler", "frustum", *QUICK]


def test_a_range_that_passes_the_worlds_edge_is_warned_of(cullbench, small_world):
    assert cullbench("run", *small_world, "--distance", 3).stderr == ""
    assert "passes the world's edge" in cullbench("run", *small_world).stderr
    (said,) = cullbench("compare", *small_world, "--sweep", "distance=3,4").stderr.splitlines()
    assert "at distance 4" in said
    assert "by up to 1 chunk; the world is 8 by 8 chunks" in said


def test_a_world_may_stand_in_place_of_a_scene(cullbench, small_world):
    runs = json.loads(cullbench("run", *small_world, "wall.json", "--json", "-").stdout)["runs"]
    assert [(run["inputs"].get("world"), run["inputs"].get("scene")) for run in runs] == [
        ("w.cbw", None),
        (None, "wall.json"),
    ]
    assert "give one" in cullbench("run", "w.cbw", "--world", "w.cbw", code=2).stderr


def test_a_folder_is_a_save_unless_a_bundled_scene_has_its_name(cullbench, tmp_path):
    for name in ("MyWorld", "wall", "scenes"):
        (tmp_path / name).mkdir()
    shutil.copy(tmp_path / "wall.json", tmp_path / "scenes")
    said = cullbench("run", "MyWorld", code=1).stderr
    assert said == cullbench("run", "--world", "MyWorld", code=1).stderr
    assert cullbench("run", "wall").stdout.startswith("wall: 4 frames")


def test_commas_separate_cullers_but_not_their_values(compare, cullbench, tmp_path):
    def configs(specs):
        return [run["config"] for run in compare("--culler", specs)]

    assert configs("graph,beam") == configs("graph, beam") == ["graph", "beam"]
    assert configs("raster:inset=2,width=64,graph+beam") == [
        "raster:inset=2,width=64",
        "graph+beam",
    ]
    assert configs("raster:label=a,beam") == ["a,beam"]
    shutil.copy(tmp_path / "wall-missing-one.jsonl", tmp_path / "a,beam")
    assert configs("recorded:file=a,beam") == ["recorded:file=a,beam"]
    assert configs("recorded:file=wall-missing-one.jsonl,beam")[1] == "beam"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("compare --culler graph,baem", 'did you mean "beam"'),
        ("compare --culler graph,", "each side"),
        ("run --culler graph,beam", "only cullbench compare"),
        ("run --frames 0", "number of frames"),
        ("run -o out.txt", "cannot tell the format"),
        ("run --unit 64", "column"),
    ],
)
def test_a_slip_is_explained(cullbench, args, message):
    assert message in cullbench(*args.split(), "wall.json", code=2).stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
@pytest.mark.parametrize(
    "words",
    [
        "run wall.json --csv kept.csv",
        "compare wall.json --culler graph,beam --json kept.json",
        "merge schema-1.json --csv kept.csv",
        "check base.json --gates culling --json kept.json",
        "info w.cbw --json kept.json",
        "mesh w.cbw --json kept.json",
        "import w.cbw -o kept.cbw",
        "import p.csv -o kept.json",
        "gen world checkerboard --size 1 -o kept.cbw",
    ],
)
def test_a_command_that_cannot_print_replaces_no_file(binary, cullbench, tmp_path, words):
    cullbench("gen", "world", "checkerboard", "--size", 1, "-o", "w.cbw")
    cullbench("run", "wall.json", "-o", "base.json")
    (tmp_path / "p.csv").write_text("x,y,z,yaw,pitch\n1,80,1,0,30\n")
    kept = tmp_path / words.split()[-1]
    kept.write_text("as it was")
    with open("/dev/full", "w") as full:
        command = [binary, *words.split()]
        done = subprocess.run(
            command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 1
    assert b"standard output" in done.stderr
    assert kept.read_bytes() == b"as it was"
