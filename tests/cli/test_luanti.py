"""Luanti maps, on small databases written here."""

import concurrent.futures
import contextlib
import itertools
import shutil
import sqlite3
import threading
import time

import pytest
import wine
from world_files import block_at, info, map_block, skip_unless_built, write_luanti, zipped

STONE = map_block({}, fill="default:stone")
NOT_GENERATED = 0x08


@pytest.fixture(autouse=True)
def needs_luanti(cullbench, tmp_path):
    skip_unless_built(cullbench, tmp_path, "luanti")


@pytest.mark.parametrize("columns", ["pos", "xyz"])
@pytest.mark.parametrize("version", [25, 27, 28, 29])
def test_node_n_becomes_block_n(cullbench, tmp_path, columns, version):
    blocks = {
        (-2048, 2047, -1): map_block({(1, 2, 3): "default:stone"}, version=version),
        (5, -6, 7): map_block({(15, 0, 4): "default:glass"}, version=version),
    }
    world = write_luanti(tmp_path / ("wörld #1%20" + ("" if wine.ACTIVE else "?")), blocks, columns)
    assert block_at(cullbench, world, (-32767, 32754, -13)) == ("default:stone", "opaque")
    assert block_at(cullbench, world / "map.sqlite", (95, -96, 116)) == ("default:glass", "clear")


@pytest.mark.parametrize("options", ["", "WITHOUT ROWID"])
def test_every_row_is_read_once(cullbench, tmp_path, options):
    world = write_luanti(tmp_path / "w", {(x, 0, 0): STONE for x in range(700)}, "xyz", options)
    found = info(cullbench, world)
    assert found["chunks"] == found["source"]["stored"] == 700


def test_of_an_ungenerated_block_only_what_spilled_into_it_is_loaded(cullbench, tmp_path):
    blocks = {
        (0, 0, 0): STONE,
        (1, 0, 0): map_block({}, fill="default:dirt", flags=NOT_GENERATED),
        (2, 0, 0): map_block({}, fill="ignore", flags=NOT_GENERATED),
        (0, 1, 0): map_block({(0, 0, 0): "default:tree"}, fill="ignore", flags=NOT_GENERATED),
    }
    world = write_luanti(tmp_path / "w", blocks)
    assert "left out 2 of 4 map blocks" in cullbench("info", world).stderr
    assert info(cullbench, world)["blocks"] == {"default:stone": 4096, "default:tree": 1}
    assert info(cullbench, world, "--skip-unfinished")["blocks"] == {"default:stone": 4096}
    assert info(cullbench, world, "--keep-unfinished")["non_air_blocks"] == 8193


def test_a_drawtype_table_classes_another_games_nodes(cullbench, tmp_path, root):
    names = ["mine:rock", "mine:glass", "mine:ghost", "mine:ore_tin", "mine:other"]
    nodes = {(x, 0, 0): name for x, name in enumerate(names)}
    world = write_luanti(tmp_path / "w", {(0, 0, 0): map_block(nodes)})
    assert info(cullbench, world)["unknown_blocks"] == dict.fromkeys(names, 1)
    found = info(cullbench, world, "--blocks", root / "tests/data/formats/drawtypes.tsv")
    assert (found["opaque_blocks"], found["clear_blocks"], found["non_air_blocks"]) == (2, 2, 5)
    assert found["unknown_blocks"] == {"mine:other": 1}


def test_the_built_in_table_is_minetest_games(cullbench, tmp_path, shared):
    table = shared / "worlds/luanti-drawtypes.tsv"
    names = [line.split()[0] for line in table.read_text().splitlines()[1:]]
    nodes = {(i % 16, i // 16 % 16, i // 256): name for i, name in enumerate(names)}
    world = write_luanti(tmp_path / "w", {(0, 0, 0): map_block(nodes)})
    assert info(cullbench, world) == info(cullbench, world, "--blocks", table)


def test_tnt_is_opaque(cullbench, tmp_path):
    world = write_luanti(tmp_path / "w", {(0, 0, 0): map_block({}, fill="tnt:tnt")})
    assert info(cullbench, world)["opaque_blocks"] == 4096


def test_another_backend_is_named(cullbench, tmp_path):
    world = write_luanti(tmp_path / "w", {(0, 0, 0): STONE})
    (world / "world.mt").write_bytes(b"player_backend = files\r\nbackend = redis\r\n")
    assert "backend is redis" in cullbench("info", world, code=1).stderr


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (STONE[:-4], "truncated"),
        (b"\x1dnot zstd", "corrupt"),
        (b"\x16", "version 22"),
        (None, "no data"),
    ],
    ids=range(4),
)
def test_a_damaged_block_is_named_and_can_be_skipped(cullbench, tmp_path, data, cause):
    world = write_luanti(tmp_path / "w", {(3, -4, 5): data, (0, 0, 0): STONE})
    message = cullbench("info", world, code=1).stderr
    assert "map.sqlite: map block 3,-4,5" in message
    assert cause in message
    found = info(cullbench, world, "--skip-damaged")
    assert (found["chunks"], found["source"]["damaged"]) == (1, 1)


def test_a_ruined_page_of_the_database_loses_only_its_own_rows(cullbench, tmp_path):
    file = write_luanti(tmp_path / "w", {(x, 0, 0): STONE for x in range(1000)}) / "map.sqlite"
    data = bytearray(file.read_bytes())
    table_leaves = [at for at in range(4096, len(data), 4096) if data[at] == 13]
    data[table_leaves[2] : table_leaves[2] + 4096] = bytes(4096)
    file.write_bytes(data)
    assert "--skip-damaged" in cullbench("info", file, code=1).stderr
    assert 900 < info(cullbench, file, "--skip-damaged")["chunks"] < 1000


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE players (name)",
        "CREATE VIEW blocks AS WITH RECURSIVE n(pos) AS (SELECT 0 UNION ALL SELECT pos FROM n) "
        "SELECT pos, NULL AS data FROM n WHERE pos > 0",
    ],
)
def test_a_database_that_is_no_map_is_refused(cullbench, tmp_path, statement):
    with contextlib.closing(sqlite3.connect(tmp_path / "other")) as database:
        database.execute(statement)
    assert "as a Luanti map" in cullbench("info", "other", "--skip-damaged", code=1).stderr


def marks(folder):
    """Reads no contents: closing a file would drop this process's locks on it."""
    return {
        path.name: (path.stat().st_size, path.stat().st_mtime_ns)
        for path in [folder, *folder.iterdir()]
    }


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_save_is_left_alone_whether_or_not_the_game_has_it_open(cullbench, tmp_path, journal):
    def read_untouched(folder):
        before = marks(folder)
        chunks = info(cullbench, folder)["chunks"]
        assert marks(folder) == before
        return chunks

    world = write_luanti(tmp_path / "w", {(0, 0, 0): STONE})
    with contextlib.closing(sqlite3.connect(world / "map.sqlite", isolation_level=None)) as game:
        game.execute(f"PRAGMA journal_mode={journal}")
        game.execute("INSERT INTO blocks VALUES (1, ?)", [STONE])
        game.execute("BEGIN")
        game.execute("INSERT INTO blocks VALUES (2, ?)", [STONE])
        assert read_untouched(world) == 2
        game.execute("COMMIT")
        shutil.copytree(world, tmp_path / "backup", ignore=shutil.ignore_patterns("*-shm"))
    assert read_untouched(tmp_path / "backup") == 3
    assert read_untouched(world) == 3


@contextlib.contextmanager
def beside(work):
    """Calls `work` again and again on another thread."""
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            work()

    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()
        running.result()


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_writer_that_comes_and_goes_does_not_spoil_a_read(cullbench, tmp_path, journal):
    """Each visit saves some map blocks again, which moves them to other pages."""
    world = write_luanti(tmp_path / "w", {(x, 0, z): STONE for x in range(100) for z in range(40)})
    with contextlib.closing(sqlite3.connect(world / "map.sqlite")) as database:
        database.execute(f"PRAGMA journal_mode={journal}")
    expected = info(cullbench, world)["hash"]
    rows_of_floor = itertools.cycle(7 * i % 40 for i in range(40))

    def visit():
        with contextlib.closing(sqlite3.connect(world / "map.sqlite", 60)) as game, game:
            game.execute("PRAGMA synchronous=OFF")
            z = next(rows_of_floor)
            rows = [((z << 24) + x, STONE + bytes(z * 9)) for x in range(100)]
            game.executemany("REPLACE INTO blocks VALUES (?, ?)", rows)
        time.sleep(0.02)

    with beside(visit):
        assert {info(cullbench, world)["hash"] for _ in range(8)} == {expected}


@pytest.mark.posix
def test_a_game_that_saves_faster_than_the_map_is_read_is_not_chased(cullbench, tmp_path):
    """These map blocks are small to save and slow to unpack, so a chase would never end."""
    slow = map_block({}, fill="default:stone", padding=16 << 20)
    world = write_luanti(tmp_path / "w", {(x, 0, 0): slow for x in range(600)})
    quiet = info(cullbench, world)
    game = sqlite3.connect(world / "map.sqlite", isolation_level=None, check_same_thread=False)
    game.executescript("PRAGMA journal_mode=wal; PRAGMA synchronous=OFF")

    def save_all():
        game.execute("REPLACE INTO blocks SELECT * FROM blocks")
        time.sleep(0.02)

    with contextlib.closing(game), beside(save_all):
        assert info(cullbench, world, timeout=120) == quiet


def test_a_map_block_that_is_met_twice_counts_once_as_it_was_last_saved(cullbench, tmp_path):
    unfinished = map_block({}, fill="ignore", flags=NOT_GENERATED)
    world = write_luanti(tmp_path / "w", {(0, 0, 0): STONE, (1, 0, 0): unfinished})
    expected = info(cullbench, world)
    with contextlib.closing(sqlite3.connect(world / "map.sqlite")) as database, database:
        database.executescript("DROP TABLE blocks; CREATE TABLE blocks (pos INT, data BLOB)")
        rows = [(0, unfinished), (1, unfinished), (0, STONE), (1, unfinished)]
        database.executemany("INSERT INTO blocks VALUES (?, ?)", rows)
    assert info(cullbench, world) == expected
    assert "left out 1 of 2 map blocks" in cullbench("info", world).stderr


def zip_of(cullbench, folder):
    members = {
        file.relative_to(folder.parent).as_posix(): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }
    (folder.parent / "w.zip").write_bytes(zipped(members))
    if "libzip-dev" in cullbench("info", "w.zip", code=None).stderr:
        pytest.skip("built without libzip")
    return "w.zip"


def test_a_zipped_map_is_read_and_its_copy_removed(cullbench, tmp_path):
    world = write_luanti(tmp_path / "w", {(1, 2, 3): STONE})
    (tmp_path / "temp").mkdir()
    found = info(cullbench, zip_of(cullbench, world), env={"TMPDIR": str(tmp_path / "temp")})
    assert found == info(cullbench, world)
    assert all(left.name.startswith("wine-") for left in (tmp_path / "temp").iterdir())


BLOCKS = {(x, -x, 2047 - x): map_block({(x % 16, 0, 0): f"m:{x}"}) for x in range(300)}


@pytest.fixture
def game(cullbench, tmp_path):
    """An open LevelDB map, half in a table and half in the log."""
    plyvel = pytest.importorskip("plyvel")
    (tmp_path / "level").mkdir()
    (tmp_path / "level/world.mt").write_text("backend = leveldb\n")
    database = plyvel.DB(str(tmp_path / "level/map.db"), create_if_missing=True)
    with contextlib.closing(database):
        for (x, y, z), data in BLOCKS.items():
            database.put(b"%d" % ((z << 24) + (y << 12) + x), data)
            if x == 150:
                database.compact_range()
        if "libleveldb-dev" in cullbench("info", "level", code=None).stderr:
            pytest.skip("built without LevelDB")
        yield database


def test_a_leveldb_map_is_read_untouched_while_the_game_has_it(cullbench, tmp_path, game):
    expected = info(cullbench, write_luanti(tmp_path / "w", BLOCKS))
    before = marks(tmp_path / "level/map.db")
    assert info(cullbench, "level") == info(cullbench, "level/map.db") == expected
    assert marks(tmp_path / "level/map.db") == before
    game.close()
    assert (
        "is an input" in cullbench("import", "level", "-o", "level/map.db/CURRENT", code=2).stderr
    )
    (tmp_path / "level/world.mt").unlink()
    assert info(cullbench, "level") == expected
    assert info(cullbench, zip_of(cullbench, tmp_path / "level")) == expected


@pytest.mark.parametrize("part", ["key", "*.ldb", "*.log"])
def test_damage_in_a_leveldb_map_is_never_silent(cullbench, tmp_path, game, part):
    if part == "key":
        game.put(b"player", b"")
    game.close()
    for file in (tmp_path / "level/map.db").glob(part):
        data = file.read_bytes()
        file.write_bytes(data[:100] + b"ruin" + data[104:])
    assert "level/map.db: " in cullbench("info", "level", code=1).stderr
    found = info(cullbench, "level", "--skip-damaged")
    assert found["source"]["damaged"] == 1
    assert found["chunks"] >= 149
