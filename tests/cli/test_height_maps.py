"""Land: height maps, and the generator's."""

import gzip
import json
import zipfile

import numpy as np
import pytest
from world_files import grey_png, info, zipped

SLOPE = np.add.outer(np.arange(1201), 2 * np.arange(1201)).astype(">i2")
TILE = SLOPE.tobytes()


@pytest.fixture(autouse=True)
def needs_libraries(cullbench, tmp_path):
    (tmp_path / "probe.png").write_bytes(grey_png(np.ones((2, 2))))
    (tmp_path / "probe.zip").write_bytes(zipped({"a": b""}))
    for name in ("probe.png", "probe.zip"):
        if "install " in cullbench("info", name, code=None).stderr:
            pytest.skip("this build lacks libpng or libzip")


def ground_at(cullbench, world, x, z, *options):
    """The y over a column's highest block, if the column's top chunk starts under that."""
    found = info(cullbench, world, f"--crop={x},{z}:{x + 1},{z + 1}", *options)
    return found["bounds"]["min"][1] + found["non_air_blocks"]


def test_a_tile_has_its_heights_and_its_width_on_the_ground(cullbench, tmp_path):
    (tmp_path / "N59E001.hgt").write_bytes(TILE)
    assert ground_at(cullbench, "N59E001.hgt", 0, 0) == 1800
    # At 59.5 degrees, samples are 47.03 metres apart eastward and 92.66 southward.
    assert ground_at(cullbench, "N59E001.hgt", 4705, 0) == 2000
    assert ground_at(cullbench, "N59E001.hgt", 0, 9268) == 1900
    assert ground_at(cullbench, "N59E001.hgt", 0, 927, "--block-metres", 10) == 190
    assert ground_at(cullbench, "N59E001.hgt", 0, 0, "--block-metres", 100) in (17, 18)


def test_every_form_of_a_map_gives_the_same_world(cullbench, tmp_path):
    forms = {
        "tile.hgt": TILE,
        "no-suffix": TILE,
        "tile.zip": zipped({"TILE.HGT": TILE, "readme.txt": b"x"}, zipfile.ZIP_DEFLATED),
        "tile.png": grey_png(SLOPE),
    }
    options = ["--crop=-40,-40:40,40", "--sample-metres", 30]
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
    names = [*forms, "tile.zip/TILE.HGT"]
    assert len({info(cullbench, name, *options)["hash"] for name in names}) == 1


def test_voids_are_filled_from_around_them(cullbench, tmp_path):
    holed = np.full((1201, 1201), 700, ">i2")
    holed[590:610, 590:610] = -32768
    (tmp_path / "S10W070.hgt").write_bytes(holed.tobytes())
    (tmp_path / "a.png").write_bytes(grey_png(holed[580:620, 580:620].astype(">u2"), void=32768))
    for name in ("S10W070.hgt", "a.png"):
        assert ground_at(cullbench, name, 0, 0) == 700
        assert "filled 400 voids" in cullbench("info", name, "--crop=0,0:1,1").stderr


NOISE = np.random.default_rng(1).integers(0, 65536, (40, 40))
BAD = [
    ("N42E001.hgt", TILE[:-2], [], "it has 2884800 bytes, but a .hgt tile has 2884802"),
    ("N42E001.hgt", b"", [], "it has 0 bytes"),
    ("N42E001.hgt.gz", gzip.compress(b"a"), [], "compressed with gzip"),
    ("N42E001.hgt", SLOPE.astype("<i2").tobytes(), [], "big-endian"),
    ("N42E001.hgt", b"\x80\0" * 1201**2, [], "every sample is a void"),
    ("alps.hgt", TILE, [], "as in N42E001.hgt, or give --sample-metres"),
    ("N42E001.hgt", TILE, [], "at most 262144 can be made into blocks at once; use --crop"),
    ("N42E001.hgt", TILE, ["--block-metres", 0.05], "past the limit of 32768"),
    ("N42E001.hgt", TILE, ["--block-metres", 0.01], "at most 4096 apart"),
    ("N42E001.hgt", TILE, ["--block-metres", 0], "--block-metres: expected"),
    ("N42E001.hgt", TILE, ["--block-metres", "1,5"], "--block-metres: expected"),
    ("N42E001.hgt", TILE, ["--crop=90000,0:90001,1"], "no blocks within the --crop; it covers"),
    ("two.zip", zipped({"a.hgt": b"", "b.hgt": b""}), [], "several tiles; name one"),
    ("a.png", grey_png(NOISE % 256, bits=8), [], "8-bit grey; save a height map as 16-bit grey"),
    ("a.png", grey_png(NOISE), [], "give its scale with --sample-metres"),
    ("a.png", grey_png(NOISE)[:-40], [], "the PNG is damaged"),
    ("a.png", grey_png(NOISE[:1]), [], "40x1 samples; expected 2 to 8193"),
    ("a.json", b"{}", ["--block-metres", 2], "are for a height map"),
    ("a.json", b'{"generate": "town", "size": 8}', [], "kind of land"),
    ("a.json", b'{"generate": "hills", "size": 99999}', [], "16384"),
]


@pytest.mark.parametrize(("name", "content", "options", "cause"), BAD, ids=[bad[3] for bad in BAD])
def test_a_wrong_size_scale_or_range_is_named(cullbench, tmp_path, name, content, options, cause):
    (tmp_path / name).write_bytes(content)
    done = cullbench("info", name, *options, code=None)
    assert done.returncode in (1, 2)
    assert name in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("kind", ["walk", "fly", "orbit"])
def test_a_path_on_land_sees_what_it_would_in_all_the_blocks(cullbench, tmp_path, kind):
    (tmp_path / "land.json").write_text('{"generate": "mountains", "size": 32, "seed": 3}')
    cullbench("import", "land.json", "-o", "blocks.cbw")
    cullbench("gen", "path", kind, "--world", "land.json", "--length", 8, "--fps", 1, "-o", "p.csv")
    options = [
        "--path=p.csv",
        "--distance=3",
        "--truth",
        "--screen=64x36",
        "--repeat=1",
        "--json=-",
    ]
    frames = []
    for world in ("land.json", "blocks.cbw"):
        done = cullbench("run", "--world", world, "--culler=frustum", *options)
        assert "warning" not in done.stderr
        run = json.loads(done.stdout)["runs"][0]
        frames.append([(f["visible_hash"], f["truly_visible"]) for f in run["frames"]])
    assert frames[0] == frames[1]
    assert any(seen > 0 for _, seen in frames[0])
