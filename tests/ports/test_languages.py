"""Each binding's example prints what the C one does. The examples check for garbage themselves."""

import shutil
from pathlib import Path

import pytest
from builds import BINDINGS, EXAMPLES, NATIVE, WASM, c_answer, run

OWN = Path(__file__).parent / "bindings"
LIBRARY = NATIVE / "src" / "libcullbench.so"
ON_PATH = {"LD_LIBRARY_PATH": str(LIBRARY.parent)}
ENGINE_SAYS = [
    "commit elsewhere: the chunk was prepared by another scene",
    "commit: done",
    "discard after commit: the prepared chunk is gone",
    "commit again: the prepared chunk is gone",
    "job: done",
    "job again: the job is gone",
    "job after a new distance: the job is gone",
    "unity: 0 lost, same by pose",
]


def build_with_mono(source, folder):
    program = folder / f"{source.stem}.exe"
    sources = [source, BINDINGS / "Cullbench.cs"]
    run("mcs", "-langversion:7.2", "-warnaserror", f"-out:{program}", *sources)
    return ["mono", program]


def build_with_dotnet(folder, sources, more=""):
    """Returns the assembly. No package is needed, so none is sought."""
    folder.mkdir()
    files = "".join(f'<Compile Include="{source}" />' for source in sources)
    (folder / "App.csproj").write_text(
        '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>'
        "<TargetFramework>net8.0</TargetFramework><UseAppHost>false</UseAppHost>"
        "<InvariantGlobalization>true</InvariantGlobalization></PropertyGroup>"
        f"<ItemGroup>{files}{more}</ItemGroup></Project>"
    )
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_CLI_HOME": str(folder.parent)}
    flags = ["--disable-build-servers", "--source", folder, "-o", folder / "out"]
    run("dotnet", "build", *flags, cwd=folder, env=quiet)
    return folder / "out" / "App.dll"


@pytest.fixture(scope="module")
def java_classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    sources = [EXAMPLES / "Hills.java", BINDINGS / "Cullbench.java"]
    run("javac", "--release", "22", "-Xlint:all,-restricted", "-Werror", "-d", folder, *sources)
    return folder


def java(classes, *options):
    return ["java", "--enable-native-access=ALL-UNNAMED", *options, "-cp", classes, "Hills"]


@pytest.fixture(scope="module", params=["C#", "Java", "JavaScript"])
def example(request, tmp_path_factory):
    if request.param == "C#":
        return build_with_mono(EXAMPLES / "Hills.cs", tmp_path_factory.mktemp("example"))
    if request.param == "Java":
        # With java.library.path leading nowhere, it is the system that finds the library.
        return java(request.getfixturevalue("java_classes"), "-Djava.library.path=none")
    return ["node", EXAMPLES / "hills.mjs", WASM]


@pytest.mark.parametrize(("culler", "code"), [("beam", 0), ("graph", 0), ("bëam", 1)])
def test_the_example_prints_the_c_answer(example, culler, code):
    assert run(*example, culler, code=code, env=ON_PATH) == c_answer(culler, code)


@pytest.mark.parametrize(
    "option", [f"java.library.path={LIBRARY.parent}", f"cullbench.library={LIBRARY}"]
)
def test_java_finds_the_library_by_a_property(java_classes, option):
    found = run(*java(java_classes, f"-D{option}"), "bëam", code=1, env={"LD_LIBRARY_PATH": ""})
    assert found == c_answer("bëam", 1)


def test_csharp_stands_beside_an_engine_and_survives_its_slips(tmp_path):
    program = build_with_mono(OWN / "Engine.cs", tmp_path)
    assert run(*program, env=ON_PATH).splitlines() == ENGINE_SAYS


@pytest.mark.skipif(not shutil.which("dotnet"), reason="needs dotnet")
def test_csharp_loaded_from_memory_finds_the_library_beside_the_game(tmp_path):
    shutil.copy(LIBRARY, tmp_path)
    copied = '<None Include="../libcullbench.so" CopyToOutputDirectory="PreserveNewest" />'
    sources = [OWN / "Engine.cs", BINDINGS / "Cullbench.cs"]
    game = build_with_dotnet(tmp_path / "game", sources, copied)
    editor = build_with_dotnet(tmp_path / "editor", [OWN / "Editor.cs"])
    assert run("dotnet", editor, game, env={"LD_LIBRARY_PATH": ""}).splitlines() == ENGINE_SAYS
