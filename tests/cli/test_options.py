"""The option parser that every command shares."""

import os

import pytest

COMMANDS = ["run", "compare", "check", "render", "reduce", "mesh", "import", "info", "gen", "merge"]
COMMANDS += ["tune", "history"]


@pytest.fixture
def scene(root):
    return root / "tests/data/replay/wall.json"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(cullbench, command):
    text = cullbench(command, "--help").stdout
    assert f"  cullbench {command} " in text.partition("Example")[2]
    assert cullbench("help", command).stdout == text
    assert f"  {command} " in cullbench("--help").stdout


def test_help_lists_cullers_with_their_keys_and_marks_the_lossy(cullbench):
    text = cullbench("run", "--help").stdout
    for words in ("grid (lossy)", "threshold=", "near-far=on|off", "recorded", "plugin"):
        assert words in text
    assert "raster (lossy)" not in text


def test_the_program_says_its_version_and_suggests_commands(cullbench):
    assert cullbench("--version").stdout.startswith("cullbench ")
    assert "Usage" in cullbench(code=2).stderr
    assert 'did you mean "compare"' in cullbench("comapre", code=2).stderr


def test_values_may_follow_an_equals_sign_and_the_later_wins(cullbench, scene):
    done = cullbench("run", "--repeat", 9, "--repeat=2", "--frames=1:2", "--", scene)
    assert "1 frame, 2 timed passes" in done.stdout


def test_a_run_can_be_pinned(cullbench, scene):
    assert "4 frames" in cullbench("run", scene, "--pin", min(os.sched_getaffinity(0))).stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--distnace 3", 'did you mean "--distance"'),
        ("-truth", 'did you mean "--truth"'),
        ("--distance", "needs a value"),
        ("--csv --truth", "needs a value"),
        ("--csv=", "needs a value"),
        ("--truth=no", "takes no value"),
        ("--distance 3x", "from 0 to 4096"),
        ("--distance -1", "from 0 to 4096"),
        ("--repeat 0", "--repeat"),
        ("--fov nan", "--fov"),
        ("--fov 180", "--fov"),
        ("--screen 640", "--screen"),
        ("--screen 640x0", "--screen"),
        ("--frames 2:2", "holds no frames"),
        ("--frames 4:9", "frames 0 to 3"),
        ("--opts near-fra", 'did you mean "near-far"'),
        ("--culler rastr", 'did you mean "raster"'),
        ("--culler raster:inste=0", 'did you mean "inset"'),
        ("--culler recorded", "needs a file"),
        ("--culler beam --culler raster", "compare"),
        ("--ladder", "compare"),
        ("--isa mmx", "--isa"),
        ("--workers 1", "--stream"),
        ("--shard 0/2", "from 1 to N"),
        ("--shard 3/2", "from 1 to N"),
        ("--pin 1023", "CPU 1023"),
        ("--csv - --json -", "two outputs"),
        ("--crop 0,0:1,1", "no effect"),
    ],
)
def test_bad_usage_gets_one_message_and_exit_code_2(cullbench, scene, args, message):
    done = cullbench("run", scene, *args.split(), code=2)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert done.stdout == ""


@pytest.mark.posix
def test_an_argument_that_is_not_utf8_is_refused(cullbench, scene):
    done = cullbench("run", scene, "--json", os.fsdecode(b"caf\xe9.json"), code=2)
    assert "is not UTF-8" in done.stderr
