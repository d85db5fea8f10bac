"""JSON, .cbw, .vox and .npy worlds, tables of blocks, and the info and import commands."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import world_files as files
from world_files import block_at, info, vox, vox_chunk, vox_model, vox_shape, vox_transform


@pytest.fixture
def small(root):
    return root / "tests/data/formats/small.json"


def test_info_describes_a_json_world(cullbench, small):
    found = info(cullbench, small, "--at", "2.5,3.9,2")
    assert found["blocks"] == {"stone": 32 * 19 * 64 - 4 * 8 * 4, "glass": 90, "barrier": 1}
    assert found["non_air_blocks"] == sum(found["blocks"].values())
    assert found["bounds"] == {"min": [-16, -16, -16], "max": [30000000, 64, 47]}
    assert (found["chunks"], found["entity_chunks"], found["block"]) == (18, 1, "glass")
    assert found["hash"] in cullbench("info", small).stdout


def test_the_version_1_sample_still_reads(cullbench, small):
    assert info(cullbench, small.with_name("small-v1.cbw")) == {
        **info(cullbench, small),
        "format": "cbw",
    }


def test_a_newer_cbw_is_refused_by_its_version(cullbench, tmp_path):
    (tmp_path / "new.cbw").write_bytes(files.cbw_file(b"", 1, 0, version=2))
    assert "version 2" in cullbench("info", "new.cbw", code=1).stderr


def test_the_documented_writer_makes_a_cbw(cullbench, root, tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (root / "docs/cbw.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    found = info(cullbench, "floor.cbw")
    assert found["blocks"] == {"stone": 2048}
    assert found["bounds"] == {"min": [-16, 0, 0], "max": [15, 3, 15]}


@pytest.mark.posix
def test_a_world_can_come_through_pipes(cullbench, small):
    data = cullbench("import", small, "-o", "-", text=False).stdout
    found = info(cullbench, "/dev/stdin", input=data, text=False)
    assert found["hash"] == info(cullbench, small)["hash"]


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ({"boxs": []}, '"boxes"'),
        ({"blocks": {"stone": "opake"}}, '"opaque"'),
        ({"blocks": {"air": "opaque"}}, "empty space"),
        (
            {
                "blocks": {"stone": "clear"},
                "boxes": [{"block": "ston", "min": [0] * 3, "max": [1] * 3}],
            },
            '"stone"',
        ),
        ({"boxes": [{"block": "air", "min": [0, 0], "max": [1, 1, 1]}]}, "min"),
        ({"entities": [[0, "a", 0]]}, "number"),
        ({"world": "hills.cbw", "path": "walk"}, "a scene"),
    ],
)
def test_a_bad_json_world_is_explained(cullbench, tmp_path, world, cause):
    (tmp_path / "w.json").write_text(json.dumps(world))
    done = cullbench("info", "w.json", "--json", "-", code=1)
    assert "w.json: " in done.stderr
    assert cause in done.stderr
    assert not done.stdout


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "empty"), (b"hello", "not the start of"), (b"PK\3\4", "zip")]
)
def test_a_file_that_is_no_world_is_explained(cullbench, tmp_path, data, cause):
    (tmp_path / "w.cbw").write_bytes(data)
    assert cause in cullbench("info", "w.cbw", code=1).stderr


@pytest.mark.parametrize(
    "option",
    [
        ("--crop", "1,2,3"),
        ("--crop", "5,5:5,9"),
        ("--axes", "xyz"),
        ("--dimension", "end"),
        ("--fps", "30"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(cullbench, small, option):
    assert option[0] in cullbench("import", small, "-o", "out.cbw", *option, code=2).stderr


# ---- Tables of blocks ----


@pytest.mark.parametrize(
    "table",
    [
        b"# see-through rock\n* opaque\nst* clear\n\nbarrier = air\n",
        b"stone,opaque\r\nstone,clear\r\nglass,opaque\r\n",
        b'\xef\xbb\xbfMy blocks\n\nNote;Class;"Name"\n;Clear;stone\nx;OPAQUE;gl?ss\n',
        b"node\tdrawtype\nstone\tnodebox\nglass\tnormal\n",
        pytest.param(b"sto[mn]e clear\ngla[!a-r]s opaque\n", marks=pytest.mark.posix),
        b'{"stone": "clear", "glass": "opaque"}',
    ],
)
def test_a_table_of_blocks_is_read_however_it_was_saved(cullbench, tmp_path, small, table):
    (tmp_path / "table").write_bytes(table)
    (tmp_path / "swapped.json").write_text(
        small.read_text().replace('"opaque", "glass": "clear"', '"clear", "glass": "opaque"')
    )
    assert info(cullbench, small, "--blocks", "table") == info(cullbench, "swapped.json")


def test_a_bad_or_idle_table_is_not_ignored(cullbench, tmp_path, small):
    (tmp_path / "table").write_text("stone clear\nglass opaqe\n")
    message = cullbench("info", small, "--blocks", "table", code=1).stderr
    assert "table: line 2" in message
    assert '"opaque"' in message
    (tmp_path / "table").write_text("stnoe clear\n")
    assert "no block matches" in cullbench("info", small, "--blocks", "table").stderr


# ---- MagicaVoxel ----

MODEL = vox_model((4, 3, 2), [(0, 0, 0, 1), (3, 2, 1, 2)])


def test_a_vox_with_no_graph_keeps_its_coordinates_with_z_up(cullbench, tmp_path):
    (tmp_path / "file").write_bytes(vox(MODEL, vox_chunk("MATL", 2, {"_type": "_glass"})))
    assert block_at(cullbench, "file", (0, 0, -1)) == ("vox:1", "opaque")
    assert block_at(cullbench, "file", (3, 1, -3)) == ("vox:2", "clear")


def test_vox_instances_turn_about_their_pivot_unless_hidden(cullbench, tmp_path):
    quarter_turn = str(1 | 0 << 2 | 1 << 4)  # (x, y, z) to (-y, x, z)
    scene = [
        vox_transform(0, 1, _t="100 0 0", _r=quarter_turn),
        files.vox_group(1, 2, 3, 4),
        vox_transform(2, 9, _t="10 0 0"),
        vox_transform(3, 9, hidden="1", _t="20 0 0"),
        vox_transform(4, 9, layer=5, _t="30 0 0"),
        vox_shape(9, 0),
        vox_chunk("LAYR", 5, {"_hidden": "1"}, -1),
    ]
    (tmp_path / "file").write_bytes(vox(MODEL, *scene))
    # The first voxel's centre is (8.5, -0.5, -0.5) before the turn and (100.5, 8.5, -0.5) after.
    found = info(cullbench, "file", "--at", "100,-1,-9")
    assert (found["block"], found["non_air_blocks"]) == ("vox:1", 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (vox(MODEL)[:-1], "truncated"),
        (vox(MODEL, vox_transform(0, 0)), "loops"),
        (vox(MODEL, vox_transform(0, 7)), "no node 7"),
        (vox(MODEL, vox_shape(0, 1)), "no model 1"),
        (vox(MODEL, vox_transform(0, 1, _r="0")), "nTRN"),
        (vox(vox_model((1, 1, 1), [(1, 0, 0, 1)])), "XYZI"),
    ],
    ids=range(6),
)
def test_a_bad_vox_is_explained(cullbench, tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    assert cause in cullbench("info", "file", code=1).stderr


# ---- NumPy ----

IDS = np.random.default_rng(1).integers(0, 5, (18, 5, 35))


def test_every_dtype_and_order_of_an_array_gives_the_same_world(cullbench, tmp_path):
    np.save(tmp_path / "a.npy", IDS)
    found = info(cullbench, "a.npy", "--origin", "-7,60,1000", "--at", "10,62,1033")
    assert found["blocks"] == {f"id:{n}": int((n == IDS).sum()) for n in range(1, 5)}
    assert (found["block"], found["block_class"]) == (f"id:{IDS[17, 2, 33]}", "opaque")
    forms = [(IDS.astype(kind), "xyz") for kind in ("u1", "i2", ">u2", ">i4", "u8", "f4", ">f8")]
    forms += [
        (np.asfortranarray(IDS), "xyz"),
        (IDS.transpose(1, 2, 0).copy(), "yzx"),
        (IDS.T, "ZYX"),
    ]
    for array, axes in forms:
        np.save(tmp_path / "a.npy", array)
        again = info(cullbench, "a.npy", "--origin", "-7,60,1000", "--axes", axes)
        assert again["hash"] == found["hash"]


def test_an_arrays_ids_are_opaque_and_reported_until_a_table_says_otherwise(cullbench, tmp_path):
    np.save(tmp_path / "a.npy", np.array([[[0, 1, 2, -1]]]))
    assert "taken as opaque" in cullbench("info", "a.npy").stderr
    (tmp_path / "table").write_text("* opaque\n2 clear\nid:-1 air\n")
    found = info(cullbench, "a.npy", "--blocks", "table")
    assert (found["opaque_blocks"], found["clear_blocks"], found["unknown_blocks"]) == (1, 1, {})


def test_an_array_too_wide_to_hold_unpacked_loses_nothing(cullbench, tmp_path):
    array = np.zeros((2, 1, 16 * 8300), np.uint8)
    array[0, 0, ::16], array[1, 0, ::16] = 1, 2
    np.save(tmp_path / "a.npy", array)
    assert info(cullbench, "a.npy")["blocks"] == {"id:1": 8300, "id:2": 8300}


@pytest.mark.parametrize(
    ("array", "cause"),
    [(IDS[0], "2 dimensions"), (IDS / 2, "whole number"), (IDS.astype(object), "dtype")],
)
def test_a_bad_array_is_explained(cullbench, tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    assert cause in cullbench("info", "a.npy", code=1).stderr


# ---- import ----


def test_import_converts_a_path(cullbench, tmp_path):
    (tmp_path / "pasted.txt").write_text("/tp @s 1.5 64 -3.5 90 10\n/tp @s 2.5 64 -3.5 90 10\n")
    cullbench("import", "pasted.txt", "-o", "path.json")
    frames = json.loads((tmp_path / "path.json").read_text())["frames"]
    assert [(frame["x"], round(frame["y"], 6)) for frame in frames] == [(1.5, 65.62), (2.5, 65.62)]
    assert len(cullbench("import", "path.json", "-o", "-").stdout.splitlines()) == 3
    assert "camera path" in cullbench("import", "path.json", "-o", "out.cbw", code=2).stderr


def test_an_input_is_not_written_over_by_any_name(cullbench, tmp_path, small):
    cullbench("import", small, "-o", "w.cbw")
    os.link(tmp_path / "w.cbw", tmp_path / "hard")
    os.symlink("w.cbw", tmp_path / "soft")
    for name in ("w.cbw", "./w.cbw", "hard", "soft"):
        assert "is an input" in cullbench("info", "w.cbw", "--json", name, code=2).stderr
    assert info(cullbench, "w.cbw")["format"] == "cbw"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"_trans": "0.5"}, "clear"),
        ({"_alpha": "0", "_trans": "0.5"}, "clear"),
        ({"_alpha": "0", "_trans": "0"}, "opaque"),
    ],
)
def test_a_blend_is_clear_by_either_key(cullbench, tmp_path, keys, expected):
    material = vox_chunk("MATL", 1, {"_type": "_blend", **keys})
    (tmp_path / "a.vox").write_bytes(vox(vox_model((1, 1, 1), [(0, 0, 0, 1)]), material))
    assert info(cullbench, "a.vox")[f"{expected}_blocks"] == 1


def test_chunks_of_runs_are_placed_before_the_boxes(cullbench, tmp_path):
    blocks = {"rock": "opaque", "c*": "clear"}
    hole = {"block": "air", "min": [0, 64, -16], "max": [1, 65, -15]}
    chunks = [{"at": [0, 4, -1], "runs": "rock*256 air*3839 c*", "entity": True}]
    boxes = [
        {"block": "rock", "min": [0, 64, -16], "max": [16, 65, 0]},
        {"block": "c*", "min": [15, 79, -1], "max": [16, 80, 0]},
    ]
    worlds = {
        "runs": {"boxes": [hole], "chunks": chunks, "blocks": blocks},
        "boxes": {"blocks": blocks, "boxes": [*boxes, hole], "entities": [[1, 70, -3]]},
    }
    for name, world in worlds.items():
        (tmp_path / name).write_text(json.dumps(world))
    assert info(cullbench, "runs") == info(cullbench, "boxes")


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (["air*4095"], "cover 4095 of"),
        (["air*4096 air"], "more than a chunk's"),
        (["air*0 air*4096"], "a count from 1"),
        (["rock*4096"], 'unknown block "rock"'),
        (["air*4096", "air*4096"], "given before"),
    ],
)
def test_bad_runs_are_explained(cullbench, tmp_path, runs, cause):
    chunks = [{"at": [0, 0, 0], "runs": text} for text in runs]
    (tmp_path / "w.json").write_text(json.dumps({"chunks": chunks}))
    assert cause in cullbench("info", "w.json", code=1).stderr


def test_a_table_of_blocks_past_a_limit_is_told_the_limit(cullbench, tmp_path, small):
    (tmp_path / "t.csv").write_text("# note\n" * 1001 + "name,class\nstone,clear\n")
    assert "header is 1000" in cullbench("info", small, "--blocks", "t.csv", code=1).stderr
