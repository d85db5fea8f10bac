"""The commit and plug-ins that results record, and `history`."""

import copy
import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml
from gate_support import PLUGIN, ROOT, build_plugin, load, write_scene

QUICK = ["--repeat", 1, "--warmup", 0]


def git(folder, *words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    env = {**os.environ, "GIT_COMMITTER_DATE": "@1700000000 +0000"}
    return subprocess.check_output(["git", *who, *words], cwd=folder, env=env, text=True).strip()


@pytest.fixture
def store(cullbench, tmp_path):
    """Writes h/N.json for each change to one result, whose frames take 1 ms in steady passes."""
    write_scene(tmp_path)
    model = json.loads(cullbench("run", "scene.json", *QUICK, "--json", "-").stdout)
    (tmp_path / "h").mkdir()

    def write(factors, change=lambda index, document: None):
        for index, factor in enumerate(factors):
            document = copy.deepcopy(model)
            # The files' names run against the commits, so that only the commits give the order.
            document["repository"] = {"commit": f"{index:07}abc", "time": 9 + index // 2}
            document["repository"]["depth"] = index
            for frame in document["runs"][0]["frames"]:
                frame["ms"] = factor
            change(index, document)
            (tmp_path / "h" / f"{999 - index}.json").write_text(json.dumps(document))

    return write


def marks(cullbench, figure="ms_mean"):
    (series,) = json.loads(cullbench("history", "h", "--json", "-").stdout)["history"]
    return [
        (mark["kind"], mark["from"], mark["to"], round(mark["change"]), mark["worse"])
        for mark in series["marks"]
        if mark["figure"] == figure
    ]


def noisy(levels, share, seed=1):
    chance = random.Random(seed)
    return [level * chance.gauss(1, share) for level in levels]


CREEPS = [1.02**count for count in range(6)]


def test_five_creeps_of_two_percent_are_drift(cullbench, store):
    store(CREEPS)
    assert marks(cullbench) == [("drift", 0, 5, 10, True)]
    said = " ".join(cullbench("history", "h").stdout.split())
    assert "Worse: wall, raster: mean ms, drift +10.4% over the 5 results from 0000001 to" in said


def test_creeps_stand_out_of_noise_beside_a_step_and_a_bad_measurement(cullbench, store):
    levels = [1] * 4 + [1.6] + [1] * 4 + CREEPS + [CREEPS[-1]] * 8 + [0.7 * CREEPS[-1]] * 5
    store(noisy(levels, 0.01))
    drift, step = marks(cullbench)
    assert drift[0] == "drift" and drift[1:4] == pytest.approx((9, 14, 10), abs=1)
    assert step == ("step", 22, 23, pytest.approx(-30, abs=2), False)


def test_noise_is_not_marked(cullbench, store):
    store(noisy([1] * 40, 0.04))
    assert marks(cullbench) == []
    assert "No step and no drift" in cullbench("history", "h").stdout


def test_a_slower_machine_is_not_a_slower_commit(cullbench, store):
    def move(index, document):
        document["machine"]["cpu"] = "slow" if index > 2 else "quick"
        document["runs"][0]["summary"]["passes"][0]["calibration_ms"] = 2 if index > 2 else 1

    store([1, 1, 1, 2, 2, 3], move)
    assert marks(cullbench) == [("step", 4, 5, 50, True)]


def test_counts_are_exact_and_another_world_is_not_compared(cullbench, store):
    def change(index, document):
        run = document["runs"][0]
        run["summary"]["memory_bytes"] = 1000 * 1.03 ** (index > 0)
        run["inputs"]["world_hash"] = f"{index > 2:016}"
        for frame in run["frames"]:
            frame.update(candidates=100, culled=50 - (index > 1), drawn=50 + (index > 1))

    store([1, 1, 1, 5, 5], change)
    assert marks(cullbench) == [("break", 2, 3, 0, False)]
    assert marks(cullbench, "cull_pct")[0] == ("step", 1, 2, -1, True)
    assert marks(cullbench, "memory_bytes")[0] == ("step", 0, 1, 3, True)


def test_files_without_commits_go_by_name_and_others_are_left_out(cullbench, store, tmp_path):
    store([1] * 3, lambda index, document: document.pop("repository"))
    (tmp_path / "h" / "998.json").rename(tmp_path / "h" / "1000.json")
    (tmp_path / "h" / "notes.json").write_text("{}")
    for _ in range(2):  # the second time, its own output is in the folder
        said = cullbench("history", "h", "-o", "h/all.json").stderr
        assert "left out h/notes.json" in said and "all.json" not in said
    points = load(tmp_path / "h" / "all.json")["history"][0]["points"]
    assert [point["label"] for point in points] == ["997.json", "999.json", "1000.json"]
    cullbench("history", "h", "-o", "h/999.json", code=2)
    assert "notes.json" in cullbench("history", "h/notes.json", code=1).stderr


@pytest.mark.posix
def test_the_chart_and_the_page_have_the_marks(cullbench, store, tmp_path):
    store(CREEPS)
    cullbench("history", "h", "-o", "h.svg", "-o", "h.html")
    for file in ("h.svg", "h.html"):
        assert "drift +10.4%" in (tmp_path / file).read_text()


@pytest.mark.posix
def test_results_record_the_commit_and_each_plug_in(cullbench, tmp_path):
    def run(name):
        done = cullbench("run", "../scene.json", *QUICK, *PLUGIN, "--json", name, cwd=inner)
        assert "git" not in done.stderr and "fatal" not in done.stderr
        return load(inner / name)

    inner = tmp_path / "inner"
    write_scene(tmp_path)
    build_plugin(inner)
    git(tmp_path, "init", "-q")
    assert "repository" not in run("none.json")
    git(tmp_path, "add", "scene.json")
    git(tmp_path, "commit", "-qm", "First")
    first = run("a.json")
    commit = git(tmp_path, "rev-parse", "HEAD")
    expected = {"commit": commit, "time": 1700000000, "depth": 1, "modified": False}
    assert first["repository"] == expected

    (tmp_path / "scene.json").write_text((tmp_path / "scene.json").read_text() + "\n")
    build_plugin(inner, keep_hidden=1)
    second = run("b.json")
    hashes = [document["runs"][0]["plugin_hashes"] for document in (first, second)]
    assert second["repository"]["modified"] and hashes[0] != hashes[1]
    merged = json.loads(cullbench("merge", "inner/a.json", "--json", "-").stdout)
    assert merged["repository"] == expected and merged["runs"][0]["plugin_hashes"] == hashes[0]
    said = cullbench("history", "inner/b.json", "inner/a.json").stdout
    assert re.search(
        rf"{commit[:7]} +{hashes[0][0][:7]}.*\n{commit[:7]}\+ +{hashes[1][0][:7]}", said
    )


@pytest.mark.posix
def test_the_example_workflow_keeps_every_commits_results_and_nothing_else(tmp_path):
    workflow = yaml.safe_load((ROOT / "docs" / "examples" / "plugin.yml").read_text())
    step = workflow["jobs"]["history"]["steps"][-1]
    origin = tmp_path / "origin"
    write_scene(origin)
    git(origin, "init", "-q")
    git(origin, "add", ".")
    git(origin, "commit", "-qm", "First")
    for commit in ("one", "two", "two"):
        workspace = Path(tempfile.mkdtemp(dir=tmp_path))
        git(workspace, "clone", "-q", "--depth", "1", origin.as_uri(), "history")
        (workspace / "check.json").write_text(commit)
        env = {**os.environ, "GITHUB_SHA": commit}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        subprocess.run(command, cwd=workspace / step["working-directory"], env=env, check=True)
    assert git(origin, "ls-tree", "--name-only", "cullbench-history") == "one.json\ntwo.json"
