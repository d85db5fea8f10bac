"""The plot and report commands, and the scripts behind them."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
sys.path.insert(0, str(SCRIPTS))
from charts import pictures  # noqa: E402
from charts.results import Results, Run, read_results  # noqa: E402
from charts.sweeps import find_sweep  # noqa: E402

BINARY = Path(os.environ.get("CULLBENCH", SCRIPTS.parent / "build" / "cullbench")).resolve()
SMALL = ["--frames", "0:4", "--screen", "160x90", "--repeat", "2"]
HOSTILE = "=</script><img src=x onerror=alert(1)> $a^$ & {{data}} é"


@pytest.fixture
def results(cullbench, root, tmp_path):
    cullbench(
        *["compare", root / "scenes" / "town.json", "--frames", "0:30", "--distance", "3"],
        *["--culler", "raster", "--culler", "grid", "--culler", f"beam:label={HOSTILE}"],
        *["--truth", "--screen", "320x180", "--repeat", "1", "--csv", "r.csv", "--json", "r.json"],
    )
    return tmp_path


def script(name, *args, cwd, code=0):
    command = [sys.executable, SCRIPTS / name, "--cullbench", BINARY, *args]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def read(*files):
    return read_results(files, BINARY)


def digest(file):
    return [
        (run.scene, run.config, run.values("ms"), run.pooled_figures, {*run.stages})
        for run in read(file).runs
    ]


def test_csv_and_json_give_the_figures_of_the_summary(results):
    assert digest(results / "r.csv") == digest(results / "r.json")
    records = json.loads((results / "r.json").read_text())["runs"]
    for run, record in zip(read(results / "r.csv").runs, records, strict=True):
        assert len(run.pooled_figures) == 11
        assert run.pooled_figures == pytest.approx(
            {name: record["summary"][name] for name in run.pooled_figures}
        )
        assert run.mean("drawn_quads") == pytest.approx(
            record["summary"]["per_frame"]["drawn_quads"]
        )


@pytest.mark.parametrize(
    ("delimiter", "mark", "encoding"),
    [(";", ",", "utf-8"), ("\t", ".", "utf-8-sig"), (",", ",", "utf-8-sig"), (",", ".", "utf-8")],
)
def test_a_csv_from_a_spreadsheet_reads_the_same(results, delimiter, mark, encoding):
    header, *rows = csv.reader(io.StringIO((results / "r.csv").read_text()))
    group = "." if mark == "," else ","

    def respell(cell):
        return f"{int(cell):,}".replace(",", group) if cell.isdigit() else cell.replace(".", mark)

    table = [["My results"], [], [name.upper() for name in reversed(header)] + ["notes"]]
    table += [[*map(respell, reversed(row[2:])), row[1], row[0], "x"] for row in rows] + [[""] * 9]
    table.append([*["1"] * (len(header) - 2), "", "Total"])
    with open(results / "sheet.csv", "w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(table)
    assert digest(results / "sheet.csv") == digest(results / "r.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_text_that_is_not_utf_8_is_refused_with_how_to_save_it(tmp_path, encoding):
    (tmp_path / "r.csv").write_text("scene,config,frame,ms\ncafé,b,0,1\n", encoding=encoding)
    said = script("report", "r.csv", cwd=tmp_path, code=1).stderr
    assert (
        f"r.csv: line {2 if encoding == 'cp1252' else 1}: " in said and "save it as UTF-8" in said
    )


def test_plot_draws_every_panel_with_units(results):
    script("plot", "r.csv", "--kind", "all", "-o", "r.svg", cwd=results)
    ElementTree.parse(results / "r.svg")
    drawn = (results / "r.svg").read_text()
    for words in ("time by frame", "% of candidates", "geometry culled", "by stage", "ms a frame"):
        assert words in drawn
    assert "% of hidden quads culled" in drawn


def test_the_ladder_shows_the_chunks_that_each_rung_draws(cullbench, root, tmp_path):
    """The first rungs cull alike, and differ in what they keep outside the frustum."""
    words = ["--ladder", "--distance", "4", "--json", "l.json"]
    cullbench("compare", root / "scenes" / "town.json", *SMALL, *words)
    script("plot", "l.json", "-o", "l.svg", cwd=tmp_path)
    texts = re.findall(r"<!-- \u200b?(.*?) -->", (tmp_path / "l.svg").read_text())
    drawn = [f"{run.mean('drawn'):.0f}" for run in read(tmp_path / "l.json").runs]
    assert drawn[1] != drawn[2] and " ".join(drawn) in " ".join(texts)


def edit_runs(file, change):
    document = json.loads(file.read_text())
    change(document["runs"])
    file.write_text(json.dumps(document))


def page_data(file):
    return json.loads(re.search(r'id="data">(.*?)</script>', file.read_text())[1])


@pytest.mark.posix
def test_the_plot_and_the_page_show_the_figures_of_the_table(cullbench, results):
    """The file's summary is left as it was, so a script that trusted it would show other times."""

    def retime(runs):
        for frame in runs[0]["frames"]:
            frame["ms"] = 0.5
        for frame in runs[1]["frames"]:
            frame["ms"] = 38 if frame["frame"] == 17 else 8

    edit_runs(results / "r.json", retime)
    assert re.search(r"9\.00 .*18x slower", cullbench("merge", "r.json").stdout)
    cullbench("plot", "--kind", "ladder", "r.json", "-o", "a b.svg")
    assert re.search("9.00 ms, ~?18x slower", (results / "a b.svg").read_text())
    cullbench("report", "--title", "-x", "r.json", "--pictures", "0")
    assert "<h1>-x</h1>" in (results / "r.html").read_text()
    run = page_data(results / "r.html")["runs"][1]
    assert (run["ms_mean"], run["worst_frame"]) == (9, 17) and "18x slower" in run["speedup_text"]


@pytest.mark.posix
@pytest.mark.parametrize(("release", "counted"), [("0.1.0", "chunks"), ("0.2.0", "quads")])
def test_results_of_every_release_plot(cullbench, root, tmp_path, release, counted):
    old = root / "tests" / "data" / "charts" / f"sweep-{release}.json"
    first, second = (run["summary"]["ms_mean"] for run in json.loads(old.read_text())["runs"])
    cullbench("report", old, "--pictures", "0", "-o", "old.html")
    data = page_data(tmp_path / "old.html")
    assert data["runs"][1]["speedup"] == pytest.approx(first / second)
    assert data["scenes"][0]["sweep"]["key"] == "quality"
    assert data["scenes"][0]["efficiency"][1] == counted
    done = cullbench("plot", old, "--kind", "sweep", "--kind", "efficiency", "-o", "-", text=False)
    assert done.stdout.startswith(b"\x89PNG")


@pytest.mark.parametrize("file", ["s.json", "s.csv"])
def test_a_sweep_is_a_line_for_each_culler_over_its_numeric_key(cullbench, root, tmp_path, file):
    sweeps = ["--sweep", "isa=scalar,auto", "--sweep", "distance=8,1,2"]
    cullers = ["--culler", "frustum", "--culler", "graph"]
    outputs = ["--json", "s.json", "--csv", "s.csv"]
    cullbench("compare", root / "scenes" / "town.json", *SMALL, *cullers, *sweeps, *outputs)
    sweep = find_sweep(read(tmp_path / file).runs)
    assert (sweep.key, sweep.logarithmic, len(sweep.lines)) == ("distance", True, 4)
    line = sweep.lines["graph isa=scalar"]
    assert [x for x, _ in line] == [1, 2, 8]
    assert all(f"distance={x:g}" in run.name for x, run in line)


def test_a_sweep_is_found_in_a_csv_that_has_no_columns_for_it(root):
    assert find_sweep(read(root / "tests/data/charts/sweep-0.2.0.csv").runs).key == "quality"


def test_other_comparisons_are_not_taken_for_sweeps(cullbench, root, tmp_path):
    words = ["--ablate", "--distance", "1", "--csv", "a.csv"]
    cullbench("compare", root / "scenes" / "town.json", *SMALL, *words)
    assert find_sweep(read(tmp_path / "a.csv").runs) is None


def test_a_report_shows_no_picture_twice(tmp_path):
    def run(config, slowest):
        frames = [
            {"frame": i, "ms": 1 + (i == slowest), "visible_hash": f"{config} {i % 500}"}
            for i in range(600)
        ]
        return Run("s", config, tmp_path, frames, {"frames": frames})

    runs = [run("a", 7), run("b", 7), run("c", 9), run("d", 300)]
    chosen = pictures.choose(Results(runs), 6)
    assert [(each.run.name, each.frame, each.also) for each in chosen] == [
        ("a", 7, ["b"]),
        ("d", 300, []),
    ]


def test_the_worst_frames_are_the_slowest_runs(tmp_path):
    def run(config, ms, slowest, lost=0):
        frames = [{"frame": i, "ms": ms * (1 + (i == slowest))} for i in range(600)]
        frames[0] |= {"false_culls": lost}
        return Run("s", config, tmp_path, frames)

    runs = [run("quick", 1, 0, 2), run("holed", 2, 100, 9), run("slow", 9, 20), run("mid", 5, 400)]
    chosen = [[each.run.name for each in pictures.choose(Results(runs), n)] for n in (0, 2, 4)]
    assert chosen == [[], ["holed", "slow"], ["holed", "quick", "slow", "mid"]]


@pytest.mark.posix
def test_showing_results_runs_nothing_that_they_name(cullbench, results):
    source = "#include <stdio.h>\n"
    source += '__attribute__((constructor)) static void f(void) { fopen("ran", "w"); }'
    compile_it = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", results / "mark.so"]
    subprocess.run(compile_it, input=source, text=True, check=True)
    (results / "mark.sh").write_text("#!/bin/sh\n: >ran\n")
    (results / "mark.sh").chmod(0o755)

    def name_code(runs):
        runs[0]["settings"].update(culler="frustum+plugin:file=./mark.so", opts="near-far")
        runs[1]["settings"]["culler"] = "command:run=./mark.sh"
        runs[2]["arguments"] += " --culler plugin:file=./mark.so"
        for at, run in enumerate(runs):
            run["scene"] = f"scene {at}"  # so that each gets a picture

    edit_runs(results / "r.json", name_code)
    assert "--run-plugins" in cullbench("report", "r.json").stderr
    assert sum("source" in each for each in page_data(results / "r.html")["pictures"]) == 1
    cullbench("plot", "r.json", "--kind", "ms")
    exports = re.findall(r"(--[a-z-]+) FILE", cullbench("merge", "--help").stdout)
    cullbench("merge", "r.json", *(f"{flag}=out{flag}.csv" for flag in exports[1:]))
    assert not (results / "ran").exists()
    cullbench("report", "--run-plugins", "r.json")
    assert (results / "ran").exists()


@pytest.mark.parametrize("name", ["plot", "report"])
def test_the_command_and_its_script_take_the_same_options(cullbench, tmp_path, name):
    own = cullbench(name, "--help").stdout
    scripts = script(name, "--help", cwd=tmp_path).stdout
    options = [
        {*re.findall(r"--[a-z-]+", text), "--help", "--cullbench"} for text in (own, scripts)
    ]
    assert options[0] == options[1]
    if name == "plot":
        assert re.search(r"--kind (\S+)", own)[1].replace("|", ",") in scripts


@pytest.mark.posix
def test_the_commands_say_what_they_lack(cullbench, binary, tmp_path):
    assert "absent.json: No such file" in cullbench("plot", "absent.json", code=1).stderr
    assert "--kind" in cullbench("plot", "r.json", "--kind", "pie", code=2).stderr
    assert "needs Python 3" in cullbench("report", "r.json", env={"PATH": "."}, code=1).stderr
    (tmp_path / "bin").mkdir()
    alone = shutil.copy(binary, tmp_path / "bin")
    done = subprocess.run([alone, "plot", "r.json"], capture_output=True, text=True)
    assert done.returncode == 1 and "cullbench-plot is not beside" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scene,config,frame,ms\na,b,0,fast\n", 'line 2, column ms: "fast"'),
        ("scene,config,frame,ms\na,b,0\n", "line 2: it has no ms"),
        ("scene,config,frame,ms\n", "no frames"),
        ("x,y,z\n1,2,3\n", "no header"),
        ('{"schema": 1, "runs": [', "line 1"),
        ('{"schema": 1, "runs": [{"config": "b"}]}', "scene"),
    ],
)
def test_bad_results_get_a_message_and_no_page(tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    done = script("report", "bad", cwd=tmp_path, code=1)
    assert "bad: " in done.stderr and message in done.stderr
    assert os.listdir(tmp_path) == ["bad"]


def test_an_input_is_never_written_over(results):
    before = (results / "r.csv").read_bytes()
    script("report", "r.csv", "-o", "r.csv", cwd=results, code=1)
    assert (results / "r.csv").read_bytes() == before


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs the packages chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1280,1600"]
    for flag in flags + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


def test_the_report_shows_sorts_hovers_and_zooms(cullbench, results, browser):
    from selenium.webdriver import ActionChains

    baseline = json.loads((results / "r.json").read_text())
    for counts in [*baseline["runs"][0]["frames"], baseline["runs"][0]["summary"]]:
        counts.update(culled=counts["candidates"], drawn=0, cull_pct=100)
    (results / "base.json").write_text(json.dumps(baseline))
    cullbench("check", "base.json", "r.json", "--gates", "culling", "--json", "c.json", code=3)

    def make_uneven(runs):
        for frame in runs[0]["frames"]:
            frame["ms"] = 0.01 if frame["frame"] >= 3 else 9.91

    edit_runs(results / "c.json", make_uneven)
    script("report", "c.json", "--pictures", "2", cwd=results)
    browser.get((results / "c.html").as_uri())

    def texts(selector):
        return [element.text for element in browser.find_elements("css selector", selector)]

    def evaluate(expression):
        return browser.execute_script(f"return {expression}")

    assert texts("h2 .verdict") == ["worse"] and "c.json against base.json" in texts("h2")[0]
    assert HOSTILE in texts("#runs td:nth-child(2)")
    assert evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 2
    assert evaluate("Object.keys(Chart.instances).length") == 5
    assert "Efficiency" in texts("dt") and "Efficiency by quads against mean time" in texts("h3")[4]
    assert "10.0% of its frames take 99.1% of its time" in texts(".uneven")[0]
    assert evaluate("Chart.instances[4].data.datasets[0].data[0].x") == pytest.approx(1)

    column = 1 + texts("#runs th").index("chunks culled %")
    culled = browser.find_element("css selector", f"#runs th:nth-child({column})")
    for descending in (False, True):
        culled.click()
        shares = list(map(float, texts(f"#runs td:nth-child({column})")))
        assert shares == sorted(shares, reverse=descending) and shares[0] != shares[-1]

    canvas = browser.find_element("css selector", "canvas")
    browser.execute_script("arguments[0].scrollIntoView()", canvas)
    shown = "Chart.instances[1].scales.x.max - Chart.instances[1].scales.x.min"
    ActionChains(browser).move_to_element(canvas).pause(0.5).perform()
    assert evaluate("Chart.instances[0].tooltip.getActiveElements().length") > 0
    ActionChains(browser).drag_and_drop_by_offset(canvas, 80, 0).perform()
    assert 0 < evaluate(shown) < 10
    ActionChains(browser).double_click(canvas).perform()
    assert evaluate(shown) == 29
    assert browser.get_log("browser") == []


@pytest.mark.posix
def test_a_page_of_many_runs_leads_with_the_ranking_and_charts_those_ticked(
    cullbench, tmp_path, browser
):
    words = [
        "--culler",
        "grid",
        "--sweep",
        "threshold=0..1:0.1",
        "--distance",
        "2",
        "--warmup",
        "0",
    ]
    cullbench("compare", "town", *SMALL, *words, "--json", "r.json")
    cullbench("report", "r.json", "--pictures", "0")
    browser.get((tmp_path / "r.html").as_uri())
    assert browser.find_element("css selector", "h2").text == "Ranking"
    assert len(browser.find_elements("css selector", "#ranking tbody tr")) == 11
    inks = "return Object.values(Chart.instances).at(%d).data.datasets"
    inks += ".map(each => [each.label, each.borderColor])"
    ranked, by_frame = (browser.execute_script(inks % index) for index in (0, -2))
    assert {label.partition(". ")[2]: ink for label, ink in ranked[:8]} == dict(by_frame)
    lines = "return Object.values(Chart.instances).at(-2).data.datasets.length"
    assert browser.execute_script(lines) == 8
    browser.find_element("css selector", "details details summary").click()
    browser.find_element("css selector", ".choices input:not(:checked)").click()
    assert browser.execute_script(lines) == 9 and browser.get_log("browser") == []
