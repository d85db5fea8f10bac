"""Loading only what a path can reach."""

import json
import os
import random

import pytest
import world_files as files
from world_files import info

QUICK = ["--distance", "2", "--screen", "160x90", "--repeat", "1", "--warmup", "0"]
FRAMES = [
    {"x": 700 + 9 * i, "y": 19, "z": 20 + 3 * i, "yaw": 50 * i, "pitch": 20} for i in range(8)
]


@pytest.fixture(scope="module")
def region():
    """Ground with pillars. Its columns do not say where they are, so any region can be a copy."""
    choices = random.Random(1)
    palette = [files.state("air"), files.state("stone")]
    kinds = [
        [
            files.section(0, palette[1:]),
            files.section(1, palette, [choices.random() < 0.02 for _ in range(256)] * 16),
        ]
        for _ in range(7)
    ]
    columns = [files.nbt({"sections": sections, "DataVersion": 3700}) for sections in kinds]
    return files.region({(x, z): choices.choice(columns) for x in range(32) for z in range(32)})


@pytest.fixture(autouse=True)
def save(cullbench, tmp_path, region):
    files.skip_unless_built(cullbench, tmp_path, "minecraft")
    (tmp_path / "w").mkdir()
    for x in range(5):
        (tmp_path / f"w/r.{x}.0.mca").write_bytes(region)
    (tmp_path / "p.json").write_text(json.dumps({"frames": FRAMES}))


def run(cullbench, *args, command="run", world="w", path="p.json"):
    done = cullbench(command, "--world", world, "--path", path, *QUICK, "--json", "-", *args)
    return json.loads(done.stdout)["runs"], done.stderr


def counts(one):
    return [{k: v for k, v in frame.items() if not k.endswith("ms")} for frame in one["frames"]]


def replace_region(tmp_path, x, name="dirt"):
    files.write_regions(tmp_path / "w", {(32 * x, 0): files.solid_column(32 * x, 0, name)})


@pytest.mark.parametrize(
    "args",
    [
        ["--truth", "--culler", "graph+raster"],
        ["--culler", "beam", "--frames", "5:7"],
        ["--stream", "--workers", "0"],
    ],
    ids=" ".join,
)
def test_a_part_gives_the_frames_of_the_whole(cullbench, args):
    (part,), message = run(cullbench, *args)
    (whole,), _ = run(cullbench, *args, "--load", "all")
    assert counts(part) == counts(whole)
    assert part["frames"][-1]["candidates"] > 0
    assert part["inputs"]["load"] == "reach"
    assert "of 5120 columns, and the rest are left out; --load all" in message


def test_what_is_out_of_reach_is_not_decoded(cullbench, tmp_path, region):
    (tmp_path / "w/r.4.0.mca").write_bytes(region[:4096])
    words = ["--world", "w", "--path", "p.json", "--distance", "2"]
    cullbench("run", *words, "--repeat", "1")
    assert "truncated" in cullbench("run", *words, "--load", "all", code=1).stderr
    done = cullbench("render", *words, "--screen", "64x64", "-o", "a.png", code=None)
    assert done.returncode == 0 or "libpng" in done.stderr


def test_a_small_save_keeps_the_hash_of_the_whole(cullbench, tmp_path):
    os.remove(tmp_path / "w/r.4.0.mca")
    (one,), _ = run(cullbench)
    assert "load" not in one["inputs"]
    assert one["inputs"]["world_hash"] == info(cullbench, "w")["hash"]


def test_a_runs_hash_does_not_depend_on_the_runs_beside_it(cullbench, tmp_path):
    (tmp_path / "p.json").write_text(
        json.dumps({"frames": [{**FRAMES[0], "distance": 4}, *FRAMES]})
    )
    runs, _ = run(cullbench, "--culler", "frustum", "--culler", "beam", command="compare")
    (alone,), _ = run(cullbench)
    assert {one["inputs"]["world_hash"] for one in runs} == {alone["inputs"]["world_hash"]}
    (whole,), _ = run(cullbench, "--load", "all")
    assert counts(alone) == counts(whole)


def store(cullbench, tmp_path, name, *args):
    words = ["--world", "w", "--path", "p.json", *QUICK, "--culler", "frustum", *args]
    cullbench("run", *words, "--json", name)
    return json.loads((tmp_path / name).read_text())


def test_a_baseline_of_the_whole_save_still_matches(cullbench, tmp_path):
    old = store(cullbench, tmp_path, "old.json", "--load", "all")
    assert old["runs"][0]["inputs"].pop("load") == "all"
    assert old["runs"][0]["inputs"]["world_hash"] == info(cullbench, "w")["hash"]
    (tmp_path / "old.json").write_text(json.dumps(old))
    store(cullbench, tmp_path, "new.json")

    def changed(*results):
        done = cullbench("check", *results, code=None)
        assert done.stdout
        return "the world has changed" in " ".join(done.stdout.split())

    assert not changed("old.json")
    assert "same --load" in cullbench("check", "old.json", "new.json", code=1).stderr
    replace_region(tmp_path, 4)
    assert changed("old.json")
    assert not changed("new.json")
    replace_region(tmp_path, 1)
    assert changed("new.json")


def test_an_edit_may_name_a_block_from_far_away(cullbench, tmp_path):
    replace_region(tmp_path, 9, "m:rare")
    edit = {"block": "m:rare", "min": [0, 0, 0], "max": [1, 1, 1]}
    (tmp_path / "p.json").write_text(json.dumps({"frames": [{**FRAMES[0], "edits": [edit]}]}))
    assert run(cullbench)[0][0]["frames"][0]["candidates"] > 0


def test_a_generated_path_changes_only_on_request(cullbench, tmp_path, region):
    def generate(*args):
        return cullbench("gen", "path", "walk", "w", "--length", "200", *args)

    start = ["--start", "700,18,200"]
    assert generate(*start).stdout == generate(*start, "--load", "all").stdout
    assert generate().stdout == generate("--load", "all").stdout
    assert "--load reach" in generate().stderr
    (tmp_path / "w/r.4.0.mca").write_bytes(region[:4096])
    generate(*start)
    for kind in ("walk", "fly", "orbit"):
        (one,), _ = run(cullbench, "--load", "reach", "--length", "5", path=kind)
        assert one["frames"][0]["candidates"] > 0


def test_a_luanti_map_is_loaded_in_part_too(cullbench, tmp_path):
    files.skip_unless_built(cullbench, tmp_path, "luanti")
    stone = files.map_block({}, fill="default:stone")
    blocks = {(x, 0, z): stone for x in range(70) for z in range(70)}
    files.write_luanti(tmp_path / "l", blocks)
    (whole,), _ = run(cullbench, "--load", "all", world="l")
    os.remove(tmp_path / "l/map.sqlite")
    files.write_luanti(tmp_path / "l", {**blocks, (0, 0, 69): b"ruin"})
    assert counts(run(cullbench, world="l")[0][0]) == counts(whole)
