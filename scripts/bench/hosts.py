#!/usr/bin/python3
"""Times the example culler as a plug-in, in a process of its own, and in other languages."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import common

EXAMPLES = common.ROOT / "docs" / "examples"
SCENES = ["walk", "town", "cave"]


def build_c(folder: Path) -> dict[str, str]:
    """Both are linked from one object file, so that they run the same instructions."""
    compiler = ["cc", "-O2", "-fPIC", f"-I{common.ROOT / 'src'}"]
    host = common.ROOT / "src" / "bindings" / "hosts" / "host.c"
    for words in (
        ["-c", str(EXAMPLES / "plugin.c")],
        ["-shared", "plugin.o", "-lm", "-o", "plugin.so"],
        [str(host), "plugin.o", "-lm", "-o", "run"],
    ):
        subprocess.run([*compiler, *words], cwd=folder, check=True)
    return {
        "C, as a plug-in": f"plugin:file={folder / 'plugin.so'}",
        "C, in its own process": f"command:run={folder / 'run'}",
    }


def main() -> None:
    parser = common.make_parser(__doc__)
    parser.add_argument("--repeat", type=int, default=9)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        specs = build_c(Path(folder))
        for name, twin, compiler in [("Java", "java", "javac"), ("C#, on Mono", "csharp", "mcs")]:
            if shutil.which(compiler):
                specs[name] = f"command:run={EXAMPLES / f'plugin-{twin}' / 'run'}"
        options = ["--frames", "::4", "--repeat", args.repeat]
        plugin = specs.pop("C, as a plug-in")
        rows = []
        # One program at a time, so that no other runtime's threads are at work beside it.
        cases: list[tuple[str, str, list[str]]] = [(name, spec, []) for name, spec in specs.items()]
        cases.insert(1, ("The same, with `--pin`", cases[0][1], ["--pin", "0"]))
        for name, spec, more in cases:
            cullers = [*common.culler_options([plugin, spec]), *more]
            runs = common.measure(args, "compare", *SCENES, *cullers, *options)
            ms = [run["summary"]["ms_mean"] for run in runs]
            ratios = [own / first for first, own in zip(ms[::2], ms[1::2], strict=True)]
            rows.append([name, *(f"{ratio:.2f}" for ratio in ratios)])
    common.write_page(
        args,
        "hosts",
        "A culler in its own process",
        "The [example plug-in](../docs/examples/plugin.c) and [its twins](../docs/protocol.md), on "
        f"every fourth frame of three scenes, in {args.repeat} interleaved passes. A scene's "
        "column is the time over the plug-in's. The C rows differ from that only in where they "
        "run; the others are other code, and show their languages too. A program may get another "
        "processor than the tool. Where those differ in speed, as on shared machines, `--pin` "
        "keeps both on one.",
        common.table(["Culler", *SCENES], rows),
    )


if __name__ == "__main__":
    main()
