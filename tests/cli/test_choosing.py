"""The ranking, --budget, output at any size, and `tune`."""

import csv
import json
import re
import struct
import subprocess

import pytest
from gate_support import edit, load, write_scene

QUICK = ["--repeat", 1, "--warmup", 0]
SMALL = ["--distance", 4, "--screen", "160x90"]


@pytest.fixture
def staged(cullbench, tmp_path):
    """Writes r.json with, for each config, its cold p95 in two scenes, efficiency and flaws."""
    write_scene(tmp_path / "a", "a")
    write_scene(tmp_path / "b", "b")

    def stage(**configs):
        cullers = [f"--culler=frustum:label={name}" for name in configs]
        scenes = ["a/scene.json", "b/scene.json"]
        cullbench("compare", *scenes, *cullers, *QUICK, "--truth", "--json", "r.json")

        def change(document):
            for run in document["runs"]:
                *times, culled, flaws = configs[run["config"]]
                ms = times[run["scene"] == "b"]
                run["summary"].update(ms_cold=ms, ms_cold_p95=ms, cold_frames=1)
                run["lossy"] = "lossy" in flaws
                for frame in run["frames"]:
                    frame.update(candidate_quads=200, hidden_quads=100, culled_quads=culled)
                    frame.update(hidden_culled_quads=culled, false_culls=int("holes" in flaws))
                    frame["drawn_quads"] = 200 - culled + 50 * ("outside" in flaws)

        edit(tmp_path / "r.json", tmp_path / "r.json", change)

    return stage


def rank(cullbench, *words):
    return json.loads(cullbench("merge", "r.json", *words, "--json", "-").stdout)["ranking"]


def test_the_budget_is_won_by_the_tightest_that_fits_every_scene_safely(cullbench, staged):
    staged(
        loose=(0.1, 0.1, 40, ""),
        spiky=(0.1, 0.4, 90, ""),
        holed=(0.1, 0.1, 99, "holes"),
        lucky=(0.1, 0.1, 95, "lossy"),
        wide=(0.2, 0.2, 85, "outside"),
        good=(0.3, 0.2, 80, ""),
    )
    ranking = rank(cullbench, "--budget", 0.3)
    assert [(each["config"], each["fits"], each["trade_off"]) for each in ranking] == [
        ("good", True, True),
        ("loose", True, True),
        ("wide", True, False),
        ("lucky", True, True),
        ("spiky", False, True),
        ("holed", True, False),
    ]
    assert [ranking[0][key] for key in ("ms_cold_p95", "worst_scene")] == [0.3, "a"]
    assert [each["tightness_pct"] for each in ranking[:3]] == [80, 40, 35]
    assert rank(cullbench)[0]["config"] == "spiky"
    said = cullbench("merge", "r.json", "--budget", 0.3).stdout
    assert said.endswith("drops nothing visible is ranked 1:\n  --culler frustum\n")
    said = cullbench("merge", "r.json", "--budget", 0.05).stdout
    assert said.endswith("fits 0.05 ms. The nearest is loose, at 0.100 ms.\n")


def test_each_spec_of_a_ranking_repeats_its_run(cullbench):
    view = ["town", *SMALL, "--frames", 3, *QUICK]
    words = ["--ladder", "--isa", "scalar", "--cold", "--budget", 1000, "--json", "-"]
    document = json.loads(cullbench("compare", *view, *words).stdout)
    runs = {run["config"]: run for run in document["runs"]}
    assert len(document["ranking"]) == 6 and document["budget_ms"] == 1000
    for each in document["ranking"]:
        assert each["fits"] and each["false_culls"] == 0  # a budget brings the truth
        again = json.loads(cullbench("run", *view, "--culler", each["spec"], "--json", "-").stdout)
        hashes = [
            ([frame["visible_hash"] for frame in run["frames"]], run["isa"])
            for run in (again["runs"][0], runs[each["config"]])
        ]
        assert hashes[0] == hashes[1]


@pytest.fixture
def sweep(cullbench):
    """64 lossy settings in two scenes, in a terminal 80 wide."""
    return cullbench(
        *["compare", "town", "cave", *SMALL, "--frames", "0::300", *QUICK, "--truth"],
        *["--culler", "grid", "--sweep", "threshold=0.685..1:0.005"],
        *["--json", "s.json", "--csv", "s.csv"],
        env={"COLUMNS": "80"},
    ).stdout.splitlines()


def test_a_large_sweep_leads_with_its_ranking_and_stays_small(cullbench, sweep, tmp_path):
    assert sweep[0].startswith("Ranking over 2 scenes: 16 of 64")
    assert len(sweep) < 50 and max(len(line) for line in sweep if "cullbench" not in line) <= 80
    total = sum(run["summary"]["false_culls"] for run in load(tmp_path / "s.json")["runs"])
    assert total > 0 and f"{total} false culls" in " ".join(sweep)
    whole = cullbench("merge", "s.json", "--tables", env={"COLUMNS": "60"}).stdout.splitlines()
    assert len(whole) > 3 * 64 and max(len(line) for line in whole if "cullbench" not in line) <= 60
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert {row["lossy"] for row in rows} == {"1"} and rows[2]["threshold"] == "0.69"


@pytest.mark.posix
def test_a_large_sweep_plots_small(cullbench, sweep, tmp_path):
    cullbench("plot", "s.json")
    assert struct.unpack(">I", (tmp_path / "s.png").read_bytes()[20:24])[0] < 1200
    words = ["--scene", "t*n", "--config", "*=0.7 *", "--config", "*=0.8 *", "--kind", "ms"]
    cullbench("plot", "s.json", *words, "-o", "s.svg")
    drawn = (tmp_path / "s.svg").read_text()
    assert re.findall(r"threshold=([\d.]+)", drawn) == ["0.7", "0.8"] and "cave" not in drawn


def tune(cullbench, *words, code=0):
    words = ["town", *SMALL, "--frames", "0:40:10", "--time-limit", 600, *words]
    return cullbench("tune", *words, "--json", "t.json", code=code).stdout


@pytest.mark.posix
def test_tune_searches_a_plug_ins_range_and_stops_short_of_holes(cullbench, root, tmp_path):
    """A margin below 0 culls more, and drops visible chunks though the plug-in does not say so."""
    source = (root / "docs" / "examples" / "plugin.c").read_text()
    source = re.sub(r'"0", (".*"), 0, 64', r'"16", \1, -8, 24', source)
    words = ["cc", "-shared", "-fPIC", f"-I{root / 'src'}", "-xc", "-", "-o", "mine.so", "-lm"]
    subprocess.run(words, input=source, text=True, cwd=tmp_path, check=True)
    said = tune(cullbench, "--culler", "plugin:file=./mine.so", "--budget", 1000)
    first, *_, start = load(tmp_path / "t.json")["ranking"]
    assert first["false_culls"] == 0 and first["tightness_pct"] > start["tightness_pct"]
    assert -8 < float(first["spec"].rpartition("margin=")[2]) <= 0
    assert "Tried 33 settings of 1 key." in said and "had not seen 2." in " ".join(said.split())
    assert said.replace("./", "").endswith(f"  --culler {first['spec'].replace('./', '')}\n")


def test_tune_holds_given_keys_and_says_when_nothing_fits(cullbench, tmp_path):
    said = tune(cullbench, "--culler", "graph:angle=on,monotone=on", "--budget", 0.0001, code=3)
    assert "Tried 2 settings of 1 key." in said and "--culler" not in said
    assert not any(each["fits"] for each in load(tmp_path / "t.json")["ranking"])
    assert "--budget" in cullbench("tune", "town", code=2).stderr
