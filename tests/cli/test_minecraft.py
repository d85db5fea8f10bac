"""Minecraft saves and schematics, on small files written here."""

import gzip
import random
import zlib

import pytest
import world_files as files
from world_files import block_at, column, info, section, solid_column, state, write_regions

AIR = state("minecraft:air")


@pytest.fixture(autouse=True)
def needs_minecraft(cullbench, tmp_path):
    files.skip_unless_built(cullbench, tmp_path, "minecraft")


def save_of(tmp_path, *sections, **options):
    write_regions(tmp_path / "save/region", {(0, 0): column(0, 0, list(sections), **options)})
    return "save"


@pytest.mark.parametrize("entries", [2, 16, 17, 33, 300])
def test_every_layout_gives_the_same_world(cullbench, tmp_path, entries):
    palette = [state(f"mod:b{i}") for i in range(entries)]
    indices = random.Random(entries).choices(range(entries), k=4096)
    hashes = set()
    for version in (1631, 2528, 2529, 2730, 2865, 4790):
        light = {"Y": files.byte(-5), "SkyLight": bytes(2048)}
        save = save_of(tmp_path, light, section(-4, palette, indices, version), version=version)
        found = info(cullbench, save, "--at", "3,-62,5")
        assert found["block"] == f"mod:b{indices[2 * 256 + 5 * 16 + 3]}"
        assert found["unknown_blocks"]["mod:b1"] == indices.count(1)
        hashes.add(found["hash"])
    assert len(hashes) == 1


@pytest.mark.parametrize(
    "palette",
    [
        ["minecraft:air", "minecraft:oak_slab[waterlogged=false,type=double]"],
        [{"": "minecraft:air"}, {"id": "minecraft:oak_slab", "properties": {"type": "double"}}],
        [{"id": "air"}, {"id": "oak_slab", "properties": {"type": "double"}}],
    ],
)
def test_the_newest_palette_entries_are_understood(cullbench, tmp_path, palette):
    save = save_of(tmp_path, section(0, palette), version=5023)
    assert block_at(cullbench, save, (1, 0, 0)) == ("minecraft:oak_slab", "opaque")
    assert block_at(cullbench, save, (0, 0, 0)) == ("minecraft:air", "air")


@pytest.mark.parametrize("entry", [{"block": "minecraft:stone"}, {}, 7, {"Name": 1}])
def test_a_palette_entry_that_is_not_understood_is_never_air(cullbench, tmp_path, entry):
    message = cullbench("info", save_of(tmp_path, section(2, [entry])), code=1).stderr
    assert "r.0.0.mca: chunk 0,0" in message
    assert "section 2: a palette entry" in message


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (state("minecraft:deepslate"), "opaque"),
        (state("minecraft:grass"), "clear"),
        (state("minecraft:stone_slab", type="top"), "clear"),
        (state("minecraft:stone_slab", type="double"), "opaque"),
        (state("mod:glass_slab", type="double"), "clear"),
        (state("mod:stone"), "clear"),
        (state("minecraft:snow", layers="7"), "clear"),
        (state("minecraft:snow", layers="8"), "opaque"),
        (state("minecraft:piston", extended="false"), "opaque"),
        (state("minecraft:sticky_piston", extended="true"), "clear"),
        (state("minecraft:barrier"), "air"),
        (state("minecraft:light"), "air"),
        (state("minecraft:structure_void"), "air"),
        (state("minecraft:moving_piston"), "air"),
    ],
)
def test_a_block_state_gets_its_class(cullbench, tmp_path, entry, expected):
    found = info(cullbench, save_of(tmp_path, section(0, [AIR, entry])), "--at", "1,0,0")
    assert (found["block"], found["block_class"]) == (entry["Name"], expected)
    assert found["non_air_blocks"] == 1


def test_the_opaque_names_are_those_of_the_published_list(cullbench, tmp_path, shared):
    names = (shared / "worlds/minecraft-opaque-blocks.txt").read_text().split()
    save = save_of(tmp_path, section(0, [AIR, *(state(f"minecraft:{name}") for name in names)]))
    assert info(cullbench, save)["opaque_blocks"] == len(names)


def test_numeric_ids_get_their_names_and_classes(cullbench, tmp_path):
    expected = {
        (2, 0): ("minecraft:grass", "opaque"),
        (43, 0): ("minecraft:double_stone_slab", "opaque"),
        (78, 6): ("minecraft:snow_layer", "clear"),
        (78, 7): ("minecraft:snow_layer", "opaque"),
        (33, 1): ("minecraft:piston", "opaque"),
        (33, 9): ("minecraft:piston", "clear"),
        (166, 0): ("minecraft:barrier", "air"),
        (257, 0): ("id:257", "clear"),
    }
    write_regions(tmp_path / "old", {(0, 0): files.numbered_column(0, 0, list(expected))})
    assert [block_at(cullbench, "old", (x, 0, 0)) for x in range(8)] == list(expected.values())
    assert "id:257 (1)" in cullbench("info", "old").stderr


def test_only_finished_columns_are_loaded_and_the_rest_are_counted(cullbench, tmp_path):
    statuses = ["full", "minecraft:full", "postprocessed", "fullchunk", "features", "empty"]
    columns = {(x, 0): solid_column(x, 0, status=status) for x, status in enumerate(statuses)}
    columns[0, 1] = solid_column(
        0, 1, status="empty", below_zero_retrogen={"target_status": "spawn"}
    )
    columns[1, 1] = files.numbered_column(1, 1, [(1, 0)], populated=0)
    write_regions(tmp_path / "region", columns)
    assert "left out 3 of 8 chunk columns" in cullbench("info", "region").stderr
    assert info(cullbench, "region")["chunks"] == 5
    assert info(cullbench, "region", "--keep-unfinished")["chunks"] == 8


@pytest.mark.parametrize("method", [1, 2, 3, 4])
@pytest.mark.parametrize("stored", ["inside", "with a short length", "outside"])
def test_every_compression_is_read(cullbench, tmp_path, method, stored):
    data = column(-33, 2, [section(0, [AIR, state("minecraft:dirt")])])
    folder = write_regions(
        tmp_path / "region", {(-33, 2): data}, method=method, short_lengths=stored != "inside"
    )
    (folder / "r.5.5.mca").touch()
    if stored == "outside":
        (folder / "r.-2.0.mca").write_bytes(
            files.region_of_payloads({(-33, 2): (128 + method, b"")})
        )
        assert "c.-33.2.mcc, which is missing" in cullbench("info", folder, code=1).stderr
        (folder / "c.-33.2.mcc").write_bytes(files.COMPRESS[method](data))
    assert block_at(cullbench, folder, (-527, 0, 32)) == ("minecraft:dirt", "opaque")


def test_a_save_its_region_folder_and_a_renamed_region_are_alike(cullbench, tmp_path):
    folder = write_regions(tmp_path / "mön de/region", {(40, -3): solid_column(40, -3)})
    (tmp_path / "copy").write_bytes((folder / "r.1.-1.mca").read_bytes())
    for source in (folder.parent, folder, folder / "r.1.-1.mca", "copy"):
        assert info(cullbench, source)["bounds"] == {"min": [640, 0, -48], "max": [655, 15, -33]}


@pytest.mark.parametrize(
    ("folder", "dimension"),
    [
        ("dimensions/minecraft/overworld/region", "overworld"),
        ("DIM-1/region", "nether"),
        ("DIM1/region", "minecraft:the_end"),
        ("dimensions/minecraft/the_nether/region", "the_nether"),
        ("dimensions/mod/sky/region", "mod:sky"),
        ("DIM7/region", "7"),
    ],
)
def test_a_dimension_is_found_in_either_layout(cullbench, tmp_path, folder, dimension):
    write_regions(tmp_path / "save/region", {(0, 0): solid_column(0, 0)})
    write_regions(tmp_path / "save" / folder, {(0, 0): solid_column(0, 0, "mod:here")})
    assert info(cullbench, "save", "--dimension", dimension)["blocks"] == {"mod:here": 4096}


def test_a_wrong_dimension_is_explained(cullbench, tmp_path):
    save = save_of(tmp_path)
    assert '"nether"' in cullbench("info", save, "--dimension", "nehter", code=2).stderr
    assert "DIM1/region" in cullbench("info", save, "--dimension", "end", code=1).stderr
    cullbench("info", "save/region", "--dimension", "end", code=1)
    cullbench("info", "save/region/r.0.0.mca", "--dimension", "end", code=2)


GOOD = section(0, [state("minecraft:dirt")])
DAMAGE = {
    "corrupt": (2, b"\x78\x9c\xff\xff\xff"),
    "truncated": (2, zlib.compress(solid_column(1, 0))[:-9]),
    "compression type 9": (9, b"data"),
    "not NBT": (3, b"data"),
    "past the end": (2, zlib.compress(solid_column(1, 0)[:-5])),
    "checksum": (4, files.lz4_blocks(solid_column(1, 0)).replace(b"stone", b"stony")),
    "outside a palette": (3, column(1, 0, [GOOD, section(1, [AIR, AIR], [5] * 4096)])),
    "longs of indices": (3, column(1, 0, [GOOD, section(1, [AIR, AIR], [0] * 4000)])),
    "control character": (3, solid_column(1, 0, "a\x1b[2J")),
    "no terrain": (3, files.nbt({"DataVersion": 3700, "Entities": []})),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_column_is_named_and_can_be_skipped_whole(cullbench, tmp_path, cause):
    payloads = {
        (0, 0): (3, solid_column(0, 0)),
        (1, 0): DAMAGE[cause],
        (2, 0): (3, solid_column(2, 0)),
    }
    (tmp_path / "r.0.0.mca").write_bytes(files.region_of_payloads(payloads))
    message = cullbench("import", "r.0.0.mca", "-o", "out.cbw", code=1).stderr
    assert all(part in message for part in ("r.0.0.mca: chunk 1,0", cause, "--skip-damaged"))
    assert not (tmp_path / "out.cbw").exists()
    message = cullbench("import", "r.0.0.mca", "-o", "out.cbw", "--skip-damaged").stderr
    assert "skipped r.0.0.mca: chunk 1,0" in message
    assert info(cullbench, "out.cbw")["blocks"] == {"minecraft:stone": 8192}


@pytest.mark.parametrize("size", [100, 5000, 8200, 12000])
def test_a_truncated_region_is_refused(cullbench, tmp_path, size):
    data = files.region({(x, 0): solid_column(x, 0) for x in range(2)})
    (tmp_path / "r.0.0.mca").write_bytes(data[:size])
    assert "truncated" in cullbench("info", "r.0.0.mca", code=1).stderr


def test_a_crop_is_exact_and_never_opens_regions_outside_it(cullbench, tmp_path):
    folder = write_regions(tmp_path / "region", {(x, 0): solid_column(x, 0) for x in (-1, 0, 1)})
    (folder / "r.3.3.mca").write_bytes(b"ruined")
    found = info(cullbench, folder, "--crop", "-3,2,4:5,3,99")
    assert found["bounds"] == {"min": [-3, 2, 4], "max": [4, 2, 15]}
    assert info(cullbench, folder, "--crop", "0,0:17,1")["non_air_blocks"] == 17 * 16


def test_no_file_of_a_save_is_written_over(cullbench, tmp_path):
    save = save_of(tmp_path, GOOD)
    (tmp_path / "save/level.dat").write_bytes(b"settings")
    for name in ("save/level.dat", "save/region/r.0.0.mca"):
        before = (tmp_path / name).read_bytes()
        assert "is an input" in cullbench("import", save, "-o", name, code=2).stderr
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("compress", [gzip.compress, bytes])
def test_a_schem_is_ordered_y_z_x_with_varints(cullbench, tmp_path, version, compress):
    palette = ["minecraft:air", *(f"mod:b{i}[lit=true]" for i in range(1, 210))]
    (tmp_path / "file").write_bytes(compress(files.schem((5, 6, 7), palette, range(210), version)))
    found = info(cullbench, "file", "--at", "1,4,2")
    assert (found["format"], found["non_air_blocks"]) == ("schem", 209)
    assert found["block"] == f"mod:b{4 * 35 + 2 * 5 + 1}"


def test_a_litematic_may_have_negative_sizes_and_several_regions(cullbench, tmp_path):
    palette = ["minecraft:air", *(f"mod:b{i}" for i in range(1, 24))]
    first = ((0, 0, 0), (-2, 3, -4), palette, range(24))
    second = ((0, 0, 0), (2, 1, 1), ["minecraft:air", "minecraft:stone"], [0, 1])
    (tmp_path / "file").write_bytes(gzip.compress(files.litematic(first, second)))
    found = info(cullbench, "file", "--at", "-1,1,-1")
    assert found["bounds"] == {"min": [-1, 0, -3], "max": [1, 2, 0]}
    assert (found["block"], found["non_air_blocks"]) == ("mod:b12", 24)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (files.schem((2, 2, 2), ["air"], [0] * 7), "stops after 7 of 8"),
        (files.schem((2, 2, 2), ["air"], [0] * 9), "goes on past"),
        (files.schem((1, 1, 1), ["air"], [3]), "the palette lacks"),
        (files.litematic(((0, 0, 0), (9, 9, 9), ["air"], [0])), "BlockStates has 1 longs"),
        (files.nbt({"Width": 1, "Blocks": b"\1"}), "MCEdit"),
        (files.nbt({"Data": {}}), "neither"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_schematic_is_explained(cullbench, tmp_path, data, cause):
    (tmp_path / "file").write_bytes(gzip.compress(data))
    assert cause in cullbench("info", "file", code=1).stderr


# ---- Rules with states ----


def test_a_rule_with_a_state_matches(cullbench, root):
    folder = root / "tests/data/faults/rule-with-state"
    found = info(cullbench, folder / "r.0.0.mca", "--blocks", folder / "pack.txt")
    assert (found["opaque_blocks"], found["clear_blocks"]) == (0, 4096)


@pytest.fixture
def slabs(tmp_path):
    """Air, then slabs at x = 1, 2 and 3, in each form that a palette has."""
    palette = [
        files.state("minecraft:air"),
        files.state("minecraft:oak_slab", type="top", waterlogged="true"),
        {"id": "oak_slab", "properties": {"type": "double", "waterlogged": files.byte(0)}},
        {"": "mod:ash_slab[type=double,waterlogged=false]"},
    ]
    column = files.column(0, 0, [files.section(0, palette)])
    return files.write_regions(tmp_path / "region", {(0, 0): column})


@pytest.mark.parametrize(
    ("table", "classes"),
    [
        ("*_slab[waterlogged=false] air", "clear air air"),
        ("oak_slab[ Waterlogged = true, type=top ] = opaque", "opaque opaque clear"),
        ("oak_slab[type=top,waterlogged=false] air\nash_slab[] opaque", "clear opaque opaque"),
        (
            "oak_slab[type=top] opaque\nminecraft:oak_slab air\n*[type=double] opaque",
            "opaque air opaque",
        ),
        ('name,class\n"mod:ash_slab[waterlogged=false,type=double]",opaque', "clear opaque opaque"),
    ],
)
def test_states_choose_among_a_names_blocks(cullbench, tmp_path, slabs, table, classes):
    (tmp_path / "table").write_text(table)
    found = [block_at(cullbench, slabs, (x, 0, 0), "--blocks", "table")[1] for x in (1, 2, 3)]
    assert found == classes.split()


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("oak_slab[tpye=double]", "no such state"),
        ("oak_slab[type=doubel]", "no such state"),
        ("minecraft:stoen", "no such block"),
        ("Oak_Slab", "lower case"),
        ("air", "empty space"),
        ("oak_slab[type=double", "NAME[STATE=VALUE"),
        ("oak_slab[type=top,open]", "NAME[STATE=VALUE"),
        ("oak_slab[type=]", "NAME[STATE=VALUE"),
    ],
)
def test_a_rule_that_can_match_nothing_is_an_error(cullbench, tmp_path, slabs, rule, cause):
    (tmp_path / "table").write_text(f"ash_slab opaque\n{rule} clear\n")
    message = cullbench("info", slabs, "--blocks", "table", code=1).stderr
    assert "table: line 2: " in message and cause in message


def test_states_are_refused_where_none_are_stored_and_absent_blocks_noted(
    cullbench, tmp_path, slabs
):
    (tmp_path / "table").write_text(
        "ash_slab opaque\noak_slab[type=bottom] air\nminecraft:dirt air\n"
    )
    done = cullbench("import", slabs, "--blocks", "table", "-o", "w.cbw")
    assert "2 of the rules in table matched no block, the first on line 2" in done.stderr
    assert "stores no states" in cullbench("info", "w.cbw", "--blocks", "table", code=1).stderr
