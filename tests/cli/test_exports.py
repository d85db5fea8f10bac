"""The formats of other tools."""

import json
import re
import shutil
import statistics
import subprocess
import xml.etree.ElementTree as ET

import pytest
from gate_support import COUNTS, edit, load, write_scene

FORMATS = ["markdown", "junit", "bmf", "github-benchmark", "google-benchmark", "trace"]
NAMES = [
    "a|b \\| c\\",
    '<script>alert(1)</script> & "it\'s" ]]>',
    "`` *b* [c](d) @e :smile: $f$ `",
    " Höhle 洞窟 ",
]


@pytest.fixture
def exported(cullbench, tmp_path):
    write_scene(tmp_path)
    outputs = [word for name in FORMATS for word in (f"--{name}", name)]
    cullers = ["--culler=raster", "--culler=grid:threshold=1,label=lossy"]
    cullbench("compare", "scene.json", *cullers, "--truth", "--json", "r.json", *outputs)
    return {f"wall/{run['config']}": run for run in load(tmp_path / "r.json")["runs"]}


def test_saved_results_export_as_they_did_when_new(cullbench, tmp_path, exported):
    assert len(exported) == 2
    for name in set(FORMATS) - {"markdown"}:  # which has speed-ups, and merge drops those
        again = cullbench("merge", "r.json", f"--{name}", "-").stdout
        assert again == (tmp_path / name).read_text(encoding="utf-8")


def test_bencher_gets_nanoseconds_within_their_bounds(tmp_path, exported):
    bmf = load(tmp_path / "bmf")
    assert bmf.keys() == exported.keys()
    for name, run in exported.items():
        latency = bmf[name]["latency"]
        assert latency["value"] == pytest.approx(run["summary"]["ms_p50"] * 1e6, abs=1)
        assert latency["lower_value"] <= latency["value"] <= latency["upper_value"]
        assert bmf[name]["false-culls"] == {"value": run["summary"]["false_culls"]}


def test_github_benchmark_gets_only_figures_where_smaller_is_better(tmp_path, exported):
    entries = {entry["name"]: entry["value"] for entry in load(tmp_path / "github-benchmark")}
    assert len(entries) == 8
    for name, run in exported.items():
        assert entries[f"{name}: drawn"] == pytest.approx(100 - run["summary"]["cull_pct"])
        assert entries[f"{name}: p95"] == pytest.approx(run["summary"]["ms_p95"])


def test_google_benchmark_gets_a_repetition_for_each_pass(tmp_path, exported):
    benchmarks = load(tmp_path / "google-benchmark")["benchmarks"]
    for name, run in exported.items():
        totals = [b["real_time"] * b["iterations"] / 1e6 for b in benchmarks if b["name"] == name]
        assert totals == pytest.approx([p["total_ms"] for p in run["summary"]["passes"]])


def test_google_benchmark_gets_nanoseconds_and_aggregates(tmp_path, exported):
    benchmarks = load(tmp_path / "google-benchmark")["benchmarks"]
    assert {b["time_unit"] for b in benchmarks} == {"ns"}
    for name in exported:
        ns = [b["real_time"] for b in benchmarks if b["name"] == name]
        rows = [b for b in benchmarks if b["run_name"] == name and b["run_type"] == "aggregate"]
        assert {b["name"]: b["real_time"] for b in rows} == pytest.approx(
            {
                f"{name}_mean": statistics.mean(ns),
                f"{name}_median": statistics.median(ns),
                f"{name}_stddev": statistics.stdev(ns),
                f"{name}_cv": statistics.stdev(ns) / statistics.mean(ns),
            }
        )


def test_junit_cases_take_the_seconds_of_their_passes(cullbench, tmp_path, exported):
    def slow(results):
        for one in results["runs"][0]["summary"]["passes"]:
            one["total_ms"] = 250

    edit(tmp_path / "r.json", tmp_path / "r.json", slow)
    suite = ET.fromstring(cullbench("merge", "r.json", "--junit", "-").stdout)[0]
    assert (suite.get("time"), suite[0].get("time")) == ("1.250", "1.250")
    suite = ET.fromstring(cullbench("check", "r.json", "r.json", "--junit", "-").stdout)[0]
    seconds = {case.get("name"): float(case.get("time")) for case in suite}
    assert (seconds["culling"], seconds["time"]) == (0.25, 1.25)
    assert seconds["correctness"] > 0


def test_markdown_shows_the_ratio_of_the_means(cullbench, tmp_path):
    write_scene(tmp_path)
    cullers = ["--culler=frustum", "--culler=raster:isa=scalar"]
    text = cullbench(
        "compare", "scene.json", *cullers, "--json", "r.json", "--markdown", "-"
    ).stdout
    ratio = load(tmp_path / "r.json")["runs"][1]["speedup"]["ratio"]
    (shown,) = re.findall(r"([\d.]+)x slower \|", text)
    assert float(shown) == pytest.approx(1 / ratio, rel=0.05)


def test_stages_nest_in_their_frames_even_when_their_medians_do_not(cullbench, tmp_path, exported):
    def swell(results):
        results["runs"][0]["frames"][1]["draw_ms"] = 1000

    edit(tmp_path / "r.json", tmp_path / "r.json", swell)
    events = json.loads(cullbench("merge", "r.json", "--trace", "-").stdout)["traceEvents"]
    slices = [event for event in events if event["ph"] == "X" and event["pid"] == 1]
    frames = [event for event in slices if event["cat"] == "frame"]
    expected = [frame["ms"] * 1000 for frame in exported["wall/raster"]["frames"]]
    assert [frame["dur"] for frame in frames] == pytest.approx(expected)
    assert {event["name"] for event in slices} == {"frame", "gather", "draw", "test"}
    frame_end = stage_end = 0
    for event in slices:
        if event["cat"] == "frame":
            assert event["ts"] >= frame_end
            frame_end, stage_end = event["ts"] + event["dur"], event["ts"]
        else:
            assert stage_end <= event["ts"] < event["ts"] + event["dur"] <= frame_end
            stage_end = event["ts"] + event["dur"]


def test_a_figure_that_a_run_lacks_is_left_out(cullbench, tmp_path):
    write_scene(tmp_path)
    edit(tmp_path / "scene.json", tmp_path / "scene.json", lambda s: s["world"]["boxes"].clear())
    for name in FORMATS:
        text = cullbench("run", "scene.json", f"--{name}", "-").stdout
        assert not re.search(r"null|nan|false.culls\W+\d", text)


def test_junit_fails_a_false_cull_only_from_a_conservative_culler(cullbench, tmp_path, exported):
    assert exported["wall/lossy"]["summary"]["false_culls"] > 0
    assert ET.parse(tmp_path / "junit").find(".//failure") is None
    edit(tmp_path / "r.json", tmp_path / "r.json", lambda r: r["runs"][1].update(lossy=False))
    suites = ET.fromstring(cullbench("merge", "r.json", "--junit", "-").stdout)
    assert [suite.get("failures") for suite in suites] == ["0", "1"]


def regress(cullbench, tmp_path, name, output):
    write_scene(tmp_path, name)
    for file, culler in (("base.json", "raster"), ("new.json", "frustum")):
        cullbench("run", "scene.json", "--culler", culler, "--label", name, "--json", file)
    return cullbench("check", "base.json", "new.json", *COUNTS, output, "-", code=3).stdout


@pytest.mark.parametrize("name", NAMES)
def test_junit_has_a_case_for_each_gate_and_keeps_names_as_text(cullbench, tmp_path, name):
    (suite,) = ET.fromstring(regress(cullbench, tmp_path, name, "--junit"))
    assert suite.get("name") == f"{name}/{name}"
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    failure = suite.find("testcase[@name='culling']/failure")
    assert "cull_pct" in failure.get("message")
    assert "cullbench run" in failure.text


def test_control_characters_reach_neither_xml_nor_markdown_nor_the_log(cullbench, tmp_path):
    write_scene(tmp_path)
    cullbench("run", "scene.json", "--json", "r.json")
    name = "a\x1b[2J\n::error::\x01\uffff"
    edit(tmp_path / "r.json", tmp_path / "r.json", lambda r: r["runs"][0].update(scene=name))
    done = cullbench("check", "r.json", "r.json", "--junit", "j", "--markdown", "m")
    assert ET.parse(tmp_path / "j").getroot()[0].get("name") == "a␛[2J\n::error::␁\ufffd/raster"
    for text in (done.stdout, (tmp_path / "m").read_text(encoding="utf-8")):
        assert "a␛[2J␊::error::␁\ufffd" in text


@pytest.mark.skipif(not shutil.which("cmark-gfm"), reason="needs the package cmark-gfm")
@pytest.mark.parametrize("name", NAMES)
def test_githubs_markdown_reader_shows_names_as_they_are(cullbench, tmp_path, name):
    html = subprocess.run(
        ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"],
        input=regress(cullbench, tmp_path, name, "--markdown"),
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    page = ET.fromstring(f"<page>{html}</page>")
    cells = ["".join(cell.itertext()) for cell in page.iter("td")]
    assert cells[:5] == [name, name, "same", "worse", "skipped"]
    assert "".join(page.find("h4").itertext()) == f"{name} / {name}: worse"
    assert "cullbench run" in page.find("pre/code").text
    assert not {"a", "em", "script"} & {element.tag for element in page.iter()}
