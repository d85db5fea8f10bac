"""Worlds from servers, checkouts and other tools load whole, or give an error with the cause."""

import contextlib
import gzip
import shutil
import sqlite3
import tarfile

import numpy as np
import pytest
import world_files as files
from world_files import block_at, info, solid_column

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 81000\n"
COLUMNS = {
    (x, z): solid_column(x, z, f"mod:at_{x}_{z}")
    for x, z in [(-32, 0), (-31, 2), (-2, 31), (-9, 4)]
}
ANVIL = files.region({(0, 0): solid_column(0, 0)})


@pytest.fixture(autouse=True)
def needs_both_games(cullbench, tmp_path):
    files.skip_unless_built(cullbench, tmp_path, "minecraft")
    files.skip_unless_built(cullbench, tmp_path, "luanti")


@pytest.fixture
def faults(root):
    return root / "tests/data/faults"


@pytest.fixture(params=["folder", "zip"])
def save(request, tmp_path):
    """Writes {name: bytes} as a folder or as an archive."""

    def write(members):
        if request.param == "zip":
            (tmp_path / "w.zip").write_bytes(files.zipped(members))
            return "w.zip"
        for name, data in members.items():
            (tmp_path / "w" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "w" / name).write_bytes(data)
        return "w"

    return write


# ---- Region folders ----


def test_a_linear_region_beside_an_anvil_one_is_read(cullbench, faults):
    assert info(cullbench, faults / "linear-beside-mca/world")["non_air_blocks"] == 16384


@pytest.mark.parametrize(("version", "grid"), [(1, 0), (2, 0), (3, 1), (3, 8), (3, 32)])
def test_linear_gives_the_same_world_as_anvil(cullbench, tmp_path, save, version, grid):
    data = files.linear(COLUMNS, version, grid)
    world = save({"region/r.-1.0.linear": data})
    (tmp_path / "renamed").write_bytes(data)
    anvil = files.write_regions(tmp_path / "anvil", COLUMNS)
    for options in ([], ["--crop", "-512,0:-480,48"]):
        expected = info(cullbench, anvil, *options)
        assert expected["chunks"] == (2 if options else 4)
        assert info(cullbench, world, *options)["hash"] == expected["hash"]
        assert info(cullbench, "renamed", *options)["hash"] == expected["hash"]


@pytest.mark.parametrize("version", [1, 3])
def test_part_of_a_linear_save_loads_as_part_of_an_anvil_one(cullbench, tmp_path, save, version):
    world = save({"region/r.-1.0.linear": files.linear(COLUMNS, version)})
    anvil = files.write_regions(tmp_path / "anvil", COLUMNS)
    (tmp_path / "p.csv").write_text("x,y,z,yaw,pitch\n-500,30,8,0,40\n")
    options = ["--path", "p.csv", "--distance", 2, "--load", "reach", "--visible", "-"]
    seen = [cullbench("run", "--world", w, *options).stdout for w in (world, anvil)]
    assert seen[0] == seen[1] and "[-31, 0, 2]" in seen[0]


@pytest.mark.parametrize("version", [1, 3])
@pytest.mark.parametrize("fault", ["cut", "flipped", "bad column"])
def test_damage_in_a_linear_region_is_named(cullbench, save, version, fault):
    columns = {**COLUMNS, (-31, 2): b"junk"} if fault == "bad column" else COLUMNS
    data = bytearray(files.linear(columns, version))
    data[-10] ^= fault == "flipped"
    data = bytes(data[:-20] if fault == "cut" else data)
    world = save({"region/r.-1.0.linear": data, "region/r.0.0.mca": ANVIL})
    message = cullbench("info", world, code=1).stderr
    assert message.count("r.-1.0.linear") == message.count("--skip-damaged") == 1
    found = info(cullbench, world, "--skip-damaged")
    assert found["source"]["damaged"] == 1
    assert fault != "bad column" or found["chunks"] == 4


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("r.1.0.b_linear", b"?", "format .b_linear"),
        ("r.1.0.mca.zst", b"?", "format .mca.zst"),
        ("r.0.0.next", b"?", "format .next"),
        ("r.0.0.linear", files.linear({}), "the same region"),
        ("r.1.0.linear", files.linear({}, version=9), "version 9"),
    ],
    ids=range(5),
)
def test_a_region_that_is_not_read_is_an_error(cullbench, save, name, data, cause):
    world = save({"region/r.0.0.mca": ANVIL, f"region/{name}": data})
    for options in ([], ["--skip-damaged"]):
        message = cullbench("info", world, *options, code=1).stderr
        assert name in message and cause in message and "--skip-damaged" not in message


def test_leftovers_are_passed_over_and_misnamed_regions_noted(cullbench, save):
    leftovers = ["r.0.0.mca.bak", "r.0.0.mcr", "r.0.0.oversized.nbt", "r.1.0.linear.tmp"]
    members = {f"region/{name}": ANVIL for name in ["r.0.0.mca", *leftovers]}
    assert cullbench("info", save(members)).stderr == ""
    for name in ("r.1.0 (1).mca", "r.1.0.mcr"):
        assert (
            f"{name} is left out"
            in cullbench("info", save({**members, f"region/{name}": ANVIL})).stderr
        )


# ---- Luanti's journal ----


@pytest.fixture
def half_saved(tmp_path):
    """The files of a map of 600 blocks, in the middle of a save and before it."""
    blocks = {(x, 0, 0): files.map_block({(1, 1, 1): f"mod:n{x}"}) for x in range(600)}
    path = files.write_luanti(tmp_path / "live", blocks) / "map.sqlite"
    before = path.read_bytes()
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA cache_size=1; PRAGMA synchronous=OFF; BEGIN")
        database.execute("REPLACE INTO blocks SELECT * FROM blocks WHERE pos < 400")
        during = {file.name: file.read_bytes() for file in path.parent.iterdir()}
    assert during["map.sqlite"] != before
    return during


def test_a_half_saved_map_is_whole_or_an_error(cullbench, save, half_saved):
    world = save(half_saved)
    if world == "w":
        assert "map.sqlite-journal" in cullbench("info", world, code=1).stderr
    else:
        assert info(cullbench, world)["hash"] == info(cullbench, "live")["hash"]


def test_a_table_that_ends_early_is_an_error(cullbench, tmp_path, half_saved):
    data = bytearray((tmp_path / "live/map.sqlite").read_bytes())
    # Page 2 is the table's root. With fewer cells, it leads to fewer pages of rows.
    assert data[4096] == 5 and data[4100] > 2
    data[4100] -= 2
    (tmp_path / "map.sqlite").write_bytes(data)
    assert "index does not agree" in cullbench("info", "map.sqlite", code=1).stderr


# ---- What a file is ----


def assert_names_the_pointer(done, name):
    assert f"{name}: is a Git LFS pointer" in done.stderr and "--skip-damaged" not in done.stderr


def test_a_pointer_is_named_and_never_skipped(cullbench, faults):
    for world, name in (("world", "r.1.0.mca"), ("city.cbw", "city.cbw")):
        for options in ([], ["--skip-damaged"]):
            done = cullbench("info", faults / "lfs-pointer" / world, *options, code=1)
            assert_names_the_pointer(done, name)


@pytest.mark.parametrize("name", ["region/r.0.0.mca", "region/r.0.0.linear", "map.sqlite"])
def test_a_pointer_inside_a_save_is_named(cullbench, save, name):
    assert_names_the_pointer(cullbench("info", save({name: POINTER}), code=1), name.split("/")[-1])


@pytest.mark.parametrize(
    "command",
    [
        "run FILE",
        "run SCENE --path FILE",
        "run SCENE --culler recorded:file=FILE",
        "run SCENE --culler plugin:file=FILE",
        "info SCENE --blocks FILE",
        "import FILE -o p.csv",
        "check FILE",
        "merge FILE --json out.json",
    ],
)
def test_a_pointer_is_named_as_any_input(cullbench, tmp_path, root, command):
    (tmp_path / "FILE").write_bytes(POINTER)
    shutil.copy(root / "tests/data/replay/wall.json", tmp_path / "SCENE")
    assert_names_the_pointer(cullbench(*command.split(), code=1), "FILE")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"\n\n<!DOCTYPE html>\n<html>", "a web page"),
        (b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
        (gzip.compress(tarfile.TarInfo("world").tobuf()), "a tar archive"),
    ],
    ids=range(3),
)
def test_a_download_that_is_no_world_is_named(cullbench, tmp_path, data, name):
    (tmp_path / "world.zip").write_bytes(data)
    assert name in cullbench("info", "world.zip", code=1).stderr


# ---- Teardown ----


def test_a_compressed_model_is_read(cullbench, faults):
    assert info(cullbench, faults / "teardown-vox/crate.vox")["blocks"] == {"vox:60": 120}


def test_compressed_and_plain_models_are_alike(cullbench, tmp_path):
    cells = np.arange(60).reshape(3, 4, 5) % 7
    voxels = [(*at, colour) for at, colour in np.ndenumerate(cells) if colour]
    (tmp_path / "plain.vox").write_bytes(files.vox(files.vox_model(cells.shape, voxels)))
    (tmp_path / "packed.vox").write_bytes(files.vox(files.teardown_model(cells)))
    assert info(cullbench, "packed.vox")["hash"] == info(cullbench, "plain.vox")["hash"]
    assert block_at(cullbench, "packed.vox", (2, 4, -4))[0] == f"vox:{cells[2, 3, 4]}"


@pytest.mark.parametrize(
    ("chunk", "cause"),
    [(("TDCZ", 9, 9, 9, b"x\x9c\x03\0"), "truncated"), (("NEXT", 1), "1 of its 2 models")],
)
def test_a_model_that_cannot_be_read_is_an_error(cullbench, tmp_path, chunk, cause):
    good = files.vox_model((1, 1, 1), [(0, 0, 0, 1)])
    bad = files.vox_chunk("SIZE", 9, 9, 9) + files.vox_chunk(*chunk)
    (tmp_path / "a.vox").write_bytes(files.vox(good, bad))
    assert cause in cullbench("info", "a.vox", code=1).stderr
