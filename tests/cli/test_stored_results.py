"""Results that each release stored open whole, and the manual's example is today's format."""

import json
import re
import shutil

import pytest
from gate_support import COUNTS, edit, load, write_scene

BASELINES = ["gate/baseline-1.json", "gate/baseline-2.json"]
FILES = ["replay/schema-1.json", "replay/results-46020b3.json", *BASELINES]
# Keys that repeated others, or that are worked out afresh.
REPLACED = {
    "arguments",
    "render",
    "pass_ms",
    "speedup",
    "frame_speedup",
    "break_even",
    "means.quad_efficiency_pct",
}


@pytest.fixture(autouse=True)
def _data(root, tmp_path):
    shutil.copytree(root / "tests/data/replay", tmp_path, dirs_exist_ok=True)


def differences(old, new, key="", parent=""):
    """The keys whose values in `old` are not in `new`."""
    if {key, f"{parent}.{key}"} & REPLACED:
        return []
    if isinstance(old, dict):
        return [d for name in old for d in differences(old[name], new.get(name), name, key)]
    if isinstance(old, list):
        return [d for a, b in zip(old, new, strict=True) for d in differences(a, b, key, parent)]
    return [] if old == new else [(key, old, new)]


@pytest.mark.parametrize("name", FILES)
def test_a_releases_results_open_whole(cullbench, root, tmp_path, name):
    old = json.loads((root / "tests/data" / name).read_text())
    shutil.copy(root / "tests/data" / name, tmp_path / "old.json")
    cullbench("merge", "old.json", "-o", "new.json", "-o", "new.csv", "-o", "new.md")
    new = json.loads((tmp_path / "new.json").read_text())
    assert differences(old, new) == []
    for was, run in zip(old["runs"], new["runs"], strict=True):
        for key in ("speedup", "frame_speedup"):
            assert run.get(key, {}).get("over") == was.get(key, {}).get("over")
            if "ratio" in was.get(key, {}):
                assert run[key]["ratio"] == was[key]["ratio"]
    assert json.loads(cullbench("merge", "new.json", "--json", "-").stdout) == new


@pytest.mark.parametrize("name", BASELINES)
def test_a_releases_baseline_is_checked_or_says_how_to_renew_it(cullbench, root, tmp_path, name):
    def move(results):
        results["machine"]["os"] = "Elsewhere"

    def rehash(results):
        results["runs"][0]["inputs"]["world_hash"] = "0" * 16

    write_scene(tmp_path)
    base = tmp_path / "base.json"
    edit(root / "tests/data" / name, base, move)
    cullbench("check", base, *COUNTS, "--exact")
    assert "renew it with --update" in cullbench("check", base, code=1).stdout
    edit(base, base, rehash)
    assert "renew the baseline with --update" in cullbench("check", base, *COUNTS, code=1).stdout
    cullbench("check", base, "--update")
    cullbench("check", base, *COUNTS, "--exact")
    assert all(run["summary"]["ms_cold"] > 0 for run in load(base)["runs"])


def test_a_summary_is_worked_out_from_the_frames(cullbench, tmp_path):
    results = json.loads((tmp_path / "results-46020b3.json").read_text())
    summary = results["runs"][1]["summary"]
    true = {key: summary[key] for key in ("cull_pct", "ms_p50", "false_culls")}
    summary.update(dict.fromkeys(true, 99))
    (tmp_path / "edited.json").write_text(json.dumps(results))
    merged = json.loads(cullbench("merge", "edited.json", "--json", "-").stdout)
    assert merged["runs"][1]["summary"].items() >= true.items()


@pytest.mark.parametrize("key", ["workers", "arrivals", "rebuilds"])
def test_a_streamed_runs_budgets_are_not_guessed(cullbench, tmp_path, key):
    run = ["run", "walk", "--frames", 1, "--distance", 2, "--culler", "frustum", "--stream"]
    results = json.loads(cullbench(*run, "--json", "-").stdout)
    del results["runs"][0]["settings"]["stream"][key]
    (tmp_path / "edited.json").write_text(json.dumps(results))
    message = cullbench("merge", "edited.json", "--json", "-", code=1).stderr
    assert "edited.json: line 1" in message and f'"{key}" is missing' in message


def shape(value):
    """The keys of a JSON value, in order, and those of what it holds."""
    if isinstance(value, dict):
        return [(key, shape(item)) for key, item in value.items()]
    return [shape(item) for item in value] if isinstance(value, list) else None


def test_the_manuals_example_is_what_its_command_writes(cullbench, root):
    page = (root / "docs/outputs.md").read_text()
    command, text = re.search(r"`cullbench ([^`]+)` writes:\s+```json(.*?)```", page, re.S).groups()
    shown, written = json.loads(text), json.loads(cullbench(*command.split()).stdout)
    assert shape(shown) == shape(written)
    (shown,), (written,) = shown["runs"], written["runs"]
    for key in ("arguments", "inputs", "settings"):
        assert shown[key] == written[key]
    assert shown["summary"]["per_frame"] == written["summary"]["per_frame"]


@pytest.mark.posix
def test_inputs_keep_their_names_when_the_current_folder_is_gone(cullbench, tmp_path):
    cullbench("gen", "world", "hills", "--size", 2, "-o", "w.cbw")
    gone = tmp_path / "gone"
    gone.mkdir()
    run = ["run", tmp_path / "w.cbw", "--frames", 1, "--culler", "frustum", "--json", "-"]
    stored = json.loads(cullbench(*run, cwd=gone, preexec_fn=gone.rmdir).stdout)
    assert stored["runs"][0]["inputs"]["world"] == str(tmp_path / "w.cbw")
