"""Pictures, checked by their pixels."""

import json
import shlex
import subprocess

import numpy as np
import pytest
from matplotlib.image import imread

VIEWS = ["scene", "errors", "depth", "occluders", "map", "wireframe", "filled-wireframe"]
BACKDROP = (16, 19, 26)

# A wall on the right, a pillar on the left, and a block that the wall hides. Facing +z, +x is left.
SCENE = {
    "screen": "480x270",
    "world": {
        "blocks": {"stone": "opaque", "water": "clear"},
        "boxes": [
            {"block": "stone", "min": [-32, -16, 24], "max": [0, 32, 32]},
            {"block": "stone", "min": [16, 0, 48], "max": [32, 16, 64]},
            {"block": "stone", "min": [-32, 0, 96], "max": [-16, 16, 112]},
            {"block": "water", "min": [4, 0, 16], "max": [12, 1, 24]},
        ],
    },
    "path": {
        "frames": [
            {"x": 0, "y": 8, "z": 0, "yaw": 0, "pitch": 0},
            {"x": 0, "y": 8, "z": 0, "yaw": 0, "pitch": 0, "roll": 90},
            {
                "x": 0,
                "y": 8,
                "z": 0,
                "yaw": 0,
                "pitch": 0,
                "edits": [{"block": "air", "min": [16, 0, 48], "max": [32, 16, 64]}],
            },
        ]
    },
}
PILLAR, WALL, SKY = (130, 150), (130, 340), (20, 140)  # row, column


@pytest.fixture(autouse=True)
def _scene(cullbench, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(SCENE))
    if "libpng" in cullbench("render", "absent.json", "-o", "x.png", code=None).stderr:
        pytest.skip("this build has no libpng")


def load(file):
    return np.round(imread(file) * 255).astype(int)


@pytest.fixture
def draw(cullbench, tmp_path):
    def run(view, *args):
        cullbench("render", "scene.json", "--view", view, *args, "-o", "out.png")
        return load(tmp_path / "out.png")

    return run


@pytest.fixture
def without_pillar(cullbench, tmp_path):
    """A culler that is right but for the pillar."""
    done = cullbench("run", "scene.json", "--culler", "truth", "--visible", "-")
    frames = [json.loads(line) for line in done.stdout.splitlines()]
    frames[0]["chunks"].remove([1, 0, 3])
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(frame) + "\n" for frame in frames))
    return ["--culler", "recorded:file=log.jsonl"]


def loud(image):
    return (image[..., 0] > 170) & (image[..., 1] < 30) & (image[..., 2] > 110)


def is_sky(pixel):
    return pixel[2] > 200 and pixel[2] - pixel[0] > 30


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_is_the_size_of_the_screen_and_the_same_each_time(draw, view):
    image = draw(view)
    assert image.shape == (270, 480, 3)
    assert np.array_equal(image, draw(view))
    bare = draw(view, "--no-legend")
    assert len(np.unique(bare.reshape(-1, 3), axis=0)) > 1
    assert not np.array_equal(image, bare)
    assert draw(view, "--screen", "1x1").shape == (1, 1, 3)


def test_the_scene_shows_only_drawn_chunks(draw, without_pillar):
    whole, lacking = draw("scene"), draw("scene", *without_pillar)
    assert is_sky(whole[SKY])
    assert not is_sky(whole[PILLAR])
    assert not is_sky(whole[WALL])
    assert is_sky(lacking[PILLAR])
    assert np.array_equal(lacking[WALL], whole[WALL])


def test_a_conservative_culler_leaves_the_scene_as_it_was(draw):
    everything = draw("scene", "--no-legend", "--culler", "frustum")
    assert np.array_equal(draw("scene", "--no-legend", "--culler", "truth"), everything)


def test_frames_have_their_own_roll_and_edits(draw):
    rolled = draw("scene", "--frame", 1)
    assert not is_sky(rolled[40, 240])
    assert is_sky(rolled[150, 100])
    assert is_sky(draw("scene", "--frame", 2)[PILLAR])


@pytest.mark.parametrize("view", ["errors", "map"])
def test_only_false_culls_are_loud(draw, without_pillar, view):
    assert not loud(draw(view)).any()
    assert loud(draw(view, "--no-legend", *without_pillar)).any()


def test_the_command_printed_for_a_false_cull_shows_it(cullbench, tmp_path, without_pillar):
    messages = cullbench("run", "scene.json", "--truth", *without_pillar).stdout
    words = shlex.split(messages[messages.index("cullbench render") :].splitlines()[0])
    cullbench(*words[1:])
    image = loud(load(tmp_path / words[words.index("-o") + 1]))
    x, y = map(int, words[words.index("--pixel") + 1].split(","))
    assert image[y, x]
    assert image[PILLAR]
    assert not image[WALL]


def test_the_map_tells_wasted_chunks_from_culled_ones(draw):
    def has(image, colour):
        return (image == colour).all(axis=2).any()

    visible, wasted, culled = (70, 170, 240), (245, 190, 50), (128, 128, 128)
    best, worst = (draw("map", "--no-legend", "--culler", name) for name in ("truth", "frustum"))
    assert [has(best, colour) for colour in (visible, wasted, culled)] == [True, False, True]
    assert has(worst, wasted)


def test_depth_is_lighter_where_it_is_nearer(draw):
    image = draw("depth", "--culler", "raster:join=on")
    assert tuple(image[SKY]) == BACKDROP
    assert image[WALL].sum() > image[PILLAR].sum() > sum(BACKDROP)


def test_occluders_can_be_chosen_by_level(draw):
    def coloured(*args):
        return np.ptp(draw("occluders", "--no-legend", *args), axis=2) > 40

    assert coloured()[WALL]
    assert not coloured("--level", 31).any()
    assert np.array_equal(coloured("--level", "0,1", "--level", "2,3,4"), coloured())


def test_wireframes_show_the_chosen_meshers_quads(draw):
    def lines(*args):
        return (draw("wireframe", "--no-legend", *args) != BACKDROP).any(axis=2).sum()

    assert lines("--mesher", "naive") > 3 * lines("--mesher", "binary") > 0


def test_only_the_plain_wireframe_shows_hidden_quads(draw):
    for view, same in [("wireframe", False), ("filled-wireframe", True)]:
        images = [draw(view, "--no-legend", "--culler", name) for name in ("truth", "frustum")]
        behind_the_wall = [image[115:155, 260:310] for image in images]
        assert np.array_equal(*behind_the_wall) == same


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("f.png", ["f-0001.png", "f-0002.png"]),
        ("f%d.png", ["f1.png", "f2.png"]),
        ("%s%n-%03d.png", ["%s%n-001.png", "%s%n-002.png"]),
    ],
)
def test_a_range_writes_a_numbered_file_for_each_frame(cullbench, draw, tmp_path, pattern, names):
    cullbench("render", "scene.json", "--frames", "1:", "-o", pattern)
    assert sorted(file.name for file in tmp_path.glob("*.png")) == names
    assert np.array_equal(load(tmp_path / names[1]), draw("scene", "--frame", 2))


def test_a_picture_can_go_to_standard_output(cullbench, tmp_path):
    cullbench("render", "scene.json", "-o", "out.png")
    done = cullbench("render", "scene.json", "-o", "-", text=False)
    assert done.stdout == (tmp_path / "out.png").read_bytes()


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        ("--frame 3 -o out.png", 2, "0 to 2"),
        ("--frame 0 --frames 0:2 -o out.png", 2, "not both"),
        ("--frames 0:2 -o -", 2, "one picture"),
        ("--view deep -o out.png", 2, "deep"),
        ("--view depth --culler frustum -o out.png", 2, "no depth buffer"),
        ("--level 1 -o out.png", 2, "--view occluders"),
        ("--view occluders --level 1,x -o out.png", 2, "--level"),
        ("--pixel 480,0 -o out.png", 2, "outside"),
        ("--screen 16384x16384 -o out.png", 1, "at most"),
        ("-o scene.json", 2, "scene.json"),
        ("-o absent/out.png", 1, "absent"),
        ("", 2, "-o"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(cullbench, tmp_path, args, code, cause):
    assert cause in cullbench("render", "scene.json", *args.split(), code=code).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["scene.json"]
    assert json.loads((tmp_path / "scene.json").read_text()) == SCENE


SLABS = ["--culler", "raster:slabs=on"]  # Without them, raster sees between the wall's cubes.


def explain(cullbench, chunk, *args):
    """The verdict, and each reason by its title."""
    first, *rows = cullbench("render", "scene.json", f"--chunk={chunk}", *args).stdout.splitlines()
    reasons, title = {}, ""
    for row in rows:
        title = row[:12].strip() or title
        reasons[title] = reasons.get(title, "") + row[11:]
    return first.partition(": ")[2], reasons


@pytest.mark.parametrize(
    ("chunk", "args", "verdict", "title", "reason"),
    [
        ("1,0,3", [], "kept, and visible", "blocks", "16,0,48 to 31,15,63: 4096 opaque"),
        ("1,0,3", ["--frame", 2], "not drawn: it has no visible face", "blocks", "all air"),
        ("1,0,3", ["--distance", 2], "not drawn: out of range", "range", "3 chunks from"),
        ("-2,0,6", SLABS, "dropped, and hidden", "truth", "chunk -1,0,1 hides"),
        ("-2,0,6", SLABS, "dropped, and hidden", "buffer", "hides all of the box"),
        ("-2,0,6", [], "kept, though hidden", "buffer", "pixels open, first at"),
        ("-2,0,6", SLABS, "dropped, and hidden", "occluder", "raster drew"),
        ("-2,0,6", ["--culler", "frustum"], "kept, though hidden", "truth", "with stone at"),
        ("1,0,3", ["--fov", 10], "dropped: outside the frustum", "frustum", "left of the screen"),
        ("-2,0,6", ["--fov", 5], "dropped: outside the frustum", "frustum", "right of the screen"),
        ("-1,-1,1", ["--fov", 10], "dropped: outside the frustum", "frustum", "below the screen"),
        ("62500000,0,-62500000", [], "not drawn: out of range", "range", "62500000 chunks"),
    ],
)
def test_a_chunk_is_explained(cullbench, chunk, args, verdict, title, reason):
    found, reasons = explain(cullbench, chunk, *args)
    assert found == verdict and reason in reasons[title]


@pytest.mark.parametrize(
    ("chain", "dropper"),
    [("beam+frustum", 1), ("frustum:label=a+b+beam", 2), ("frustum+frustum+beam+raster", 3)],
)
def test_the_link_that_dropped_a_chunk_is_named(cullbench, chain, dropper):
    links = explain(cullbench, "-2,0,6", "--culler", chain)[1]["culler"].split(";")
    assert [i + 1 for i, link in enumerate(links) if "dropped it" in link] == [dropper]
    assert all("kept it" in link for link in links[: dropper - 1])


def test_the_pixels_said_to_show_a_chunk_are_those_of_the_picture(cullbench, draw, without_pillar):
    verdict, reasons = explain(cullbench, "1,0,3", *without_pillar)
    assert verdict == "wrongly dropped: it is visible"
    hole = (draw("scene", "--no-legend") != draw("scene", "--no-legend", *without_pillar)).any(2)
    y, x = np.argwhere(hole)[0]
    assert reasons["truth"].strip() == f"visible in {hole.sum()} pixels, first at {x},{y}"


def test_an_entity_is_seen_by_its_box(cullbench, tmp_path):
    world = {**SCENE["world"], "entities": [[8, 40, 72], [-24, 8, 72]]}
    (tmp_path / "scene.json").write_text(json.dumps({**SCENE, "world": world}))
    assert explain(cullbench, "0,2,4")[0] == "kept, and visible"
    verdict, reasons = explain(cullbench, "-2,0,4", "--culler", "frustum")
    assert verdict == "kept, though hidden" and "entity" in reasons["blocks"]
    assert "hides" in reasons["truth"] and "box" not in reasons


@pytest.mark.parametrize("view", VIEWS)
def test_the_chunk_is_outlined_even_behind_a_wall(draw, view):
    def marked(*args):
        return np.argwhere((draw(view, "--no-legend", *args) == (60, 255, 120)).all(2))

    assert len(marked()) == 0
    outline = marked("--chunk=-2,0,6")
    assert len(outline) > 20
    if view != "map":
        assert (outline.min(0) > (115, 252)).all() and (outline.max(0) < (160, 310)).all()


def test_words_leave_standard_output_to_a_picture(cullbench):
    done = cullbench("render", "scene.json", "--chunk", "1,0,3", "-o", "-", text=False)
    assert done.stdout.startswith(b"\x89PNG") and b"kept, and visible" in done.stderr


def test_the_worst_frame_is_found_and_drawn(cullbench, draw, tmp_path):
    """One frame sees a town, and the others a single chunk, in a hundredth of the time."""
    frames = [{"x": 8, "y": 40, "z": 8, "yaw": 0, "pitch": 20, "distance": 0} for _ in range(6)]
    frames[4]["distance"] = 8
    cullbench("gen", "world", "town", "--size", 12, "-o", "town.cbw")
    scene = {"screen": "480x270", "world": "town.cbw", "path": {"frames": frames}}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    done = cullbench("render", "scene.json", "--frame", "worst", "--frames", "2:6", "-o", "w.png")
    assert done.stdout.startswith("worst frame 4, the slowest of 4")
    worst, typical = next(row for row in done.stdout.splitlines() if "candidates" in row).split()[
        1:
    ]
    assert int(worst) > 10 * int(typical)
    assert (load(tmp_path / "w.png") == draw("scene", "--frame", 4)).all()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--frame", "best"], 'or "worst", not "best"'),
        (["--chunk", "1,2"], "--chunk"),
        (["--chunk", "1,2,99999999"], "--chunk"),
        (["--frame", "1", "--from", "2"], "--from 2 is after"),
        (["--frame", "worst", "--from", "1"], "--from or --step goes with"),
        (["--cold"], "--cold has no effect"),
    ],
)
def test_bad_questions_are_refused(cullbench, args, message):
    assert message in cullbench("render", "scene.json", *args, "-o", "x.png", code=2).stderr


@pytest.mark.posix
def test_a_culler_that_carries_work_is_played_from_the_start(cullbench, root, tmp_path):
    """The example plug-in, changed to keep nothing in its first frame after a reset."""
    source = (root / "docs" / "examples" / "plugin.c").read_text()
    insertions = {
        "static void cull(": "static int seen; static void reset(void *state) { seen = 0; }",
        "const uint64_t start_ns": "if (!seen++) return;",
        ".cull = cull,": ".reset = reset,",
    }
    for place, code in insertions.items():
        assert source.count(place) == 1
        source = source.replace(place, f"{code} {place}")
    (tmp_path / "late.c").write_text(source)
    build = ["cc", "-shared", "-fPIC", "-I", root / "src", "late.c", "-o", "late.so"]
    subprocess.run(build, cwd=tmp_path, check=True)
    words = ["--culler", "plugin:file=./late.so", "--frame", 1]
    assert explain(cullbench, "1,0,3", *words)[0] == "kept, and visible"
    assert explain(cullbench, "1,0,3", *words, "--from", 1)[0] == "wrongly dropped: it is visible"
