"""Minecraft saves as people have them: modded, upgraded, downloaded, on a server, and in use."""

import csv
import gzip
import json
import os
import random
import struct
import threading
import zipfile
import zlib

import numpy as np
import pytest
import world_files as files
from world_files import block_at, byte, info, numbered_column, solid_column, write_regions


@pytest.fixture(autouse=True)
def needs_minecraft(cullbench, tmp_path):
    files.skip_unless_built(cullbench, tmp_path, "minecraft")


@pytest.fixture
def saves(root):
    return root / "tests/data/saves"


def write_level(folder, data=None, name="level.dat", **more):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(gzip.compress(files.nbt({"Data": data or {}, **more})))


def row(cullbench, world, count, *args):
    return [block_at(cullbench, world, (x, 0, 0), *args) for x in range(count)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wide-ids", {"non_air_blocks": 1792}),
        ("id-palette", {"non_air_blocks": 1024}),
        (
            "forge-ids",
            {"unknown_blocks": {"mymod:glass": 256, "mymod:ore": 256, "mymod:rock": 256}},
        ),
        ("force-upgraded", {"non_air_blocks": 2048}),
        ("retrogen", {"chunks": 1}),
        ("new-blocks", {"opaque_blocks": 16384, "unknown_blocks": {}}),
        ("server/world_nether", {"blocks": {"minecraft:stone": 1024}}),
        ("mcregion", {"format": "mcregion", "blocks": {"minecraft:stone": 1024}}),
        ("blend.vox", {"opaque_blocks": 0}),
    ],
)
def test_a_small_sample_has_its_known_contents(cullbench, saves, name, expected):
    found = info(cullbench, saves / name)
    assert {key: found[key] for key in expected} == expected


# ---- Mods ----


@pytest.mark.parametrize("layout", files.NUMBERED_LAYOUTS)
def test_every_mods_layout_gives_whole_ids_and_their_data(cullbench, tmp_path, layout):
    widest = 0xFEDC01 if layout in ("EndlessIDs", "JustEnoughIDs") else 0xFE01
    blocks = [(1, 0), (33, 8), (78, 7), (0x101, 0), (0x1001, 3), (widest, 15)]
    blocks += [(2000 + i, i % 16) for i in range(300)]
    arrays = files.NUMBERED_LAYOUTS[layout](blocks)
    write_regions(tmp_path / "region", {(0, 0): files.old_column(0, 0, arrays)})
    found = info(cullbench, "region", "--at", "5,0,0")
    assert found["unknown_blocks"] == {f"id:{number}": 1 for number, _ in blocks[3:]}
    assert (found["block"], found["opaque_blocks"]) == (f"id:{widest}", 2)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"Voxels": bytes(8192)}, 'not known, with the tag "Voxels"'),
        ({"Data": bytes(2048)}, 'not known, with the tag "Data"'),
        ({"Blocks": bytes(4096), "Blocks24": bytes(4096)}, 'with the tag "Blocks24"'),
        ({"Blocks16": bytes(4096)}, "8192 bytes in Blocks16"),
        ({**files.palette_layout([]), "Data": b"\1" * 2048}, "outside a palette of 1"),
    ],
    ids=range(5),
)
def test_a_layout_that_is_not_known_is_named_or_counted(cullbench, tmp_path, arrays, cause):
    columns = {(0, 0): files.old_column(0, 0, arrays), (1, 0): solid_column(1, 0)}
    write_regions(tmp_path / "region", columns)
    assert cause in cullbench("info", "region", code=1).stderr
    assert info(cullbench, "region", "--skip-damaged")["source"]["damaged"] == 1


def test_a_mods_other_tags_are_passed_over(cullbench, tmp_path):
    light = {"Y": byte(-1), "SkyLight": bytes(2048), "starlight.skylight_state": 1}
    lit = {**files.section(0, [files.state("stone")]), "RedColorArray": bytes(2048)}
    write_regions(tmp_path / "region", {(0, 0): files.column(0, 0, [light, lit])})
    assert info(cullbench, "region")["opaque_blocks"] == 4096


@pytest.mark.parametrize("version", files.FORGE_TABLES)
def test_forges_table_names_the_ids(cullbench, tmp_path, version):
    names = {"minecraft:stone": 1, "Mod|Core:rock 2": 166, "mod:ore": 41}
    write_level(tmp_path / "save", FML=files.FORGE_TABLES[version](names))
    blocks = [(1, 0), (166, 0), (41, 0), (7, 0), (238, 0)]
    write_regions(tmp_path / "save/region", {(0, 0): numbered_column(0, 0, blocks)})
    found = info(cullbench, "save")
    assert found["unknown_blocks"] == {"Mod|Core:rock 2": 1, "mod:ore": 1, "id:238": 1}
    assert (found["opaque_blocks"], found["clear_blocks"]) == (2, 3)


def test_a_block_of_the_games_that_forge_moved_keeps_its_class(cullbench, tmp_path):
    table = files.FORGE_TABLES["1.12"]({"minecraft:prismarine": 700})
    write_level(tmp_path / "save", {"DataVersion": 1343}, FML=table)
    write_regions(tmp_path / "save/region", {(0, 0): numbered_column(0, 0, [(700, 0), (168, 0)])})
    assert row(cullbench, "save", 2) == [("minecraft:prismarine", "opaque"), ("id:168", "clear")]


def test_the_table_is_found_from_any_dimensions_folder(cullbench, tmp_path):
    write_level(tmp_path / "w", FML=files.FORGE_TABLES["1.7"]({"mod:rock": 170}))
    write_level(tmp_path / "w/DIM7")
    write_level(tmp_path / "w_nether")
    for folder in ("w/DIM7", "w/Ages/AGE_2", "w_nether/DIM-1"):
        write_regions(tmp_path / folder / "region", {(0, 0): numbered_column(0, 0, [(170, 0)])})
    for args in (
        ["w", "--dimension", "7"],
        ["w/DIM7"],
        ["w/DIM7/region/r.0.0.mca"],
        ["w/Ages/AGE_2/region"],
        ["w_nether"],
    ):
        assert info(cullbench, *args)["blocks"] == {"mod:rock": 1}
    assert info(cullbench, ".", cwd=tmp_path / "w/DIM7/region")["blocks"] == {"mod:rock": 1}


def test_a_damaged_level_dat_is_noted_unless_its_backup_serves(cullbench, tmp_path):
    write_regions(tmp_path / "w/region", {(0, 0): numbered_column(0, 0, [(170, 0)])})
    (tmp_path / "w/level.dat").write_bytes(b"\x1f\x8b")
    assert "may be misnamed" in cullbench("info", "w").stderr
    write_level(tmp_path / "w", name="level.dat_old", FML=files.FORGE_TABLES["1.7"]({"a:b": 170}))
    assert info(cullbench, "w")["blocks"] == {"a:b": 1}


BEFORE_1_7 = {"HeightMap": bytes(256)}


@pytest.mark.parametrize(
    ("level", "column", "known"),
    [
        ({"RandomSeed": 1}, BEFORE_1_7, 1),
        ({"RandomSeed": 1, "allowCommands": 0}, BEFORE_1_7, 2),
        ({"GameRules": {}}, BEFORE_1_7, 3),
        ({"GameRules": {"doDaylightCycle": "true"}}, BEFORE_1_7, 4),
        ({"RandomSeed": 1}, {**BEFORE_1_7, "LightPopulated": 1}, 5),
        ({"RandomSeed": 1, "BorderSize": 1}, {}, 6),
        (None, {}, 6),
        (None, {"version": 184}, 7),
        (None, {"version": 512}, 8),
        ({"DataVersion": 922}, {}, 9),
        (None, {"version": 1343}, 10),
    ],
)
def test_an_id_that_the_version_lacked_is_unknown(cullbench, tmp_path, level, column, known):
    by_age = [124, 129, 155, 170, 162, 168, 201, 213, 218, 251, 253]
    if level:
        write_level(tmp_path / "w", level)
    data = numbered_column(0, 0, [(number, 0) for number in by_age], **column)
    write_regions(tmp_path / "w/region", {(0, 0): data})
    done = cullbench("info", "w", "--json", "-")
    found = json.loads(done.stdout)
    assert found["opaque_blocks"] == known
    assert set(found["unknown_blocks"]) == {f"id:{number}" for number in by_age[known:]}
    assert ("taken as those of 1.8" in done.stderr) == (not level and not column)


def test_a_slab_that_the_game_lacks_hides_nothing(cullbench, tmp_path):
    slab = files.section(0, [files.state("minecraft:glass_slab", type="double")])
    write_regions(tmp_path / "region", {(0, 0): files.column(0, 0, [slab])})
    found = info(cullbench, "region")
    assert (found["opaque_blocks"], list(found["unknown_blocks"])) == (0, ["minecraft:glass_slab"])


def test_much_that_is_unknown_is_offered_as_a_table(cullbench, tmp_path):
    names = ["m:a, #b", "m:rock", "m:rock", *["stone"] * 28]
    columns = {(x, 0): solid_column(x, 0, name) for x, name in enumerate(names)}
    write_regions(tmp_path / "region", columns)
    assert "--write-blocks" not in cullbench("info", "region").stderr
    crop = ["region", "--crop", "0,0:64,16"]
    message = cullbench("info", *crop, "--write-blocks", "t.csv").stderr
    assert "75% of the blocks" in message
    assert "--write-blocks" in message
    table = (tmp_path / "t.csv").read_text()
    rows = [["m:rock", "clear", "8192"], ["m:a, #b", "clear", "4096"]]
    assert list(csv.reader(table.splitlines()))[1:] == rows
    (tmp_path / "t.csv").write_text(table.replace("clear", "opaque"))
    assert info(cullbench, *crop, "--blocks", "t.csv")["clear_blocks"] == 0


# ---- Upgrades, and saves that give nothing ----


def test_an_upgraded_column_is_finished_if_it_was_before(cullbench, tmp_path):
    converted = {"hasLegacyStructureData": byte(1)}
    cases = [
        *((status, converted, True) for status in ("mobs_spawned", "minecraft:spawn", "decorated")),
        *((status, converted, False) for status in ("carved", "empty", "liquid_carvers")),
        *((status, {}, False) for status in ("spawn", "features")),
        *(
            (status, {"below_zero_retrogen": {"target_status": target}}, finished)
            for status, target, finished in [
                ("empty", "heightmaps", True),
                ("carvers", "minecraft:spawn", True),
                ("empty", "minecraft:features", False),
                ("features", "noise", False),
                ("full", "noise", True),
            ]
        ),
    ]
    columns = {
        (x, 0): solid_column(x, 0, f"m:{x}", status=status, **more)
        for x, (status, more, _) in enumerate(cases)
    }
    write_regions(tmp_path / "region", columns)
    expected = {f"m:{x}" for x, case in enumerate(cases) if case[2]}
    assert set(info(cullbench, "region")["blocks"]) == expected
    assert "--keep-unfinished" in cullbench("info", "region").stderr


@pytest.mark.parametrize(
    ("data", "args", "cause"),
    [
        (solid_column(0, 0, status="noise"), [], "--keep-unfinished"),
        (solid_column(0, 0, "air"), [], "only air"),
        (solid_column(0, 0), ["--crop", "99,0:100,1"], "--crop"),
        (b"data", ["--skip-damaged"], "not NBT"),
    ],
    ids=range(4),
)
def test_a_save_that_gives_no_blocks_is_an_error(cullbench, tmp_path, data, args, cause):
    write_regions(tmp_path / "region", {(0, 0): data})
    for command in (["info"], ["run", "--path", "cave", "--world"]):
        message = cullbench(*command, "region", *args, code=1).stderr
        assert "gives no blocks" in message
        assert cause in message


# ---- Finding the world ----


def test_mcregion_is_ordered_x_z_y_and_gives_way_to_anvil(cullbench, tmp_path):
    ids, data = np.zeros((2, 16, 16, 128), int)
    ids[1, 2, 99], data[1, 2, 99] = 78, 7
    arrays = {"Blocks": files.array_of(ids.ravel(), 8), "Data": files.array_of(data.ravel(), 4)}
    column = files.nbt({"Level": {"xPos": -1, "zPos": 0, **arrays}})
    (tmp_path / "region").mkdir()
    (tmp_path / "region/r.-1.0.mcr").write_bytes(files.region({(-1, 0): column}, 1))
    for source in ("region", "region/r.-1.0.mcr"):
        assert block_at(cullbench, source, (-15, 99, 2)) == ("minecraft:snow_layer", "opaque")
    write_regions(tmp_path / "region", {(0, 0): solid_column(0, 0)})
    assert info(cullbench, "region")["blocks"] == {"minecraft:stone": 4096}


def server_files(prefix=""):
    folders = {
        "world/region": "m:over",
        "world/entities": "m:entities",
        "world_nether/DIM-1/region": "m:nether",
        "world_the_end/dimensions/minecraft/the_end/region": "m:end",
    }
    return {
        **{f"{prefix}{name}/level.dat": files.nbt({}) for name in ("world", "world_nether")},
        **{
            f"{prefix}{folder}/r.0.0.mca": files.region({(0, 0): solid_column(0, 0, block)})
            for folder, block in folders.items()
        },
    }


@pytest.fixture(params=["folder", "zip", "zip from Windows"])
def download(request, cullbench, tmp_path):
    def write(members):
        if request.param == "folder":
            for name, data in members.items():
                (tmp_path / "got" / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / "got" / name).write_bytes(data)
            return
        separator = "/" if request.param == "zip" else "\\"
        renamed = {name.replace("/", separator): data for name, data in members.items()}
        (tmp_path / "got").write_bytes(files.zipped(renamed, zipfile.ZIP_DEFLATED))
        if "libzip-dev" in cullbench("info", "got", code=None).stderr:
            pytest.skip("built without libzip")

    return write


def test_a_servers_dimensions_are_found_in_a_download(cullbench, download):
    download({**server_files("My pack/"), "__MACOSX/My pack/world/level.dat": b"", "a.txt": b""})
    assert "read the save in got/My pack/world" in cullbench("info", "got").stderr
    for args, block in [
        (["got"], "m:over"),
        (["got", "--dimension", "nether"], "m:nether"),
        (["got/My pack/world/", "--dimension", "end"], "m:end"),
        (["got/My pack/world_nether"], "m:nether"),
        (["got/My pack/world_the_end", "--dimension", "overworld"], "m:over"),
    ]:
        assert list(info(cullbench, *args)["blocks"]) == [block]
    cullbench("import", "got", "-o", "a.cbw")


def test_of_several_saves_none_is_guessed(cullbench, download):
    download({**server_files(), "other/region/r.0.0.mca": b""})
    assert '2 saves; give one of them: "got/other", "got/world"' in (
        cullbench("info", "got", code=1).stderr
    )


def test_a_download_has_its_table_and_its_outsized_columns(cullbench, download):
    level = files.nbt({"FML": files.FORGE_TABLES["1.7"]({"mod:rock": 165})})
    download(
        {
            "level.dat": level,
            "region/r.0.0.mca": files.region_of_payloads({(0, 0): (131, b"")}),
            "region/c.0.0.mcc": numbered_column(0, 0, [(165, 0)]),
        }
    )
    assert info(cullbench, "got")["blocks"] == {"mod:rock": 1}


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"w/db/CURRENT": b"MANIFEST-1\n"}, "Bedrock"),
        ({"level.dat": struct.pack("<II", 10, 4) + b"\n\0\0\0"}, "Bedrock"),
        ({"level.dat": b"", "region/r.0.0.mca": b"", "region3d/0.0.0.3dr": b""}, "Cubic Chunks"),
        ({"DIM1/region/r.0.0.mca": b"", "DIM7/region/r.0.0.mca": b""}, "can be end, 7"),
    ],
    ids=range(4),
)
def test_a_save_that_cannot_be_read_is_told_apart(cullbench, download, members, cause):
    download(members)
    assert cause in cullbench("info", "got", code=1).stderr


def test_a_path_over_the_nethers_roof_is_noted(cullbench, tmp_path):
    layers = [files.section(y, [files.state(name)]) for y, name in [(1, "stone"), (7, "bedrock")]]
    columns = {(x, z): files.column(x, z, layers) for x in range(4) for z in range(4)}
    write_regions(tmp_path / "region", columns)
    short = ["--world", "region", "--length", "20"]
    assert "roof" in cullbench("gen", "path", "fly", *short).stderr
    assert "roof" in cullbench("run", *short, "--repeat", "1", "--distance", "1").stderr
    assert "roof" not in cullbench("gen", "path", "walk", *short, "--start", "30,34,30").stderr


# ---- Saves in use ----


def test_a_column_in_another_slot_is_damage_but_a_moved_file_is_not(cullbench, tmp_path):
    write_regions(tmp_path / "a", {(0, 0): solid_column(0, 0), (1, 0): solid_column(5, 6)})
    assert "chunk 1,0 at byte 12288: its data is that of chunk 5,6" in (
        cullbench("info", "a", code=1).stderr
    )
    assert info(cullbench, "a", "--skip-damaged")["chunks"] == 1
    write_regions(tmp_path / "b", {(33, 0): solid_column(1, 0)})
    assert "1 chunk columns give coordinates in another region" in cullbench("info", "b").stderr
    assert info(cullbench, "b")["bounds"]["min"] == [528, 0, 0]


@pytest.mark.posix
def test_a_region_that_is_being_saved_always_reads_the_same(cullbench, tmp_path):
    """As the game does, the writer saves each column into the sector that the last one left."""
    columns = {(i % 32, i // 32): solid_column(i % 32, i // 32, f"m:{i}") for i in range(1024)}
    file = write_regions(tmp_path / "region", columns) / "r.0.0.mca"
    expected = info(cullbench, "region")["hash"]
    payloads = [zlib.compress(data) for data in columns.values()]
    stop = threading.Event()

    def save():
        sectors, free, choices = list(range(2, 1026)), 1026, random.Random(1)
        with file.open("r+b", buffering=0) as stream:
            while not stop.is_set():
                slot = choices.randrange(1024)
                head = struct.pack(">IB", len(payloads[slot]) + 1, 2)
                os.pwrite(stream.fileno(), head + payloads[slot], free * 4096)
                os.pwrite(stream.fileno(), struct.pack(">I", free << 8 | 1), slot * 4)
                sectors[slot], free = free, sectors[slot]

    writer = threading.Thread(target=save)
    writer.start()
    try:
        assert {info(cullbench, "region")["hash"] for _ in range(10)} == {expected}
    finally:
        stop.set()
        writer.join()
