"""What the two scripts do alike: report errors, and write a file whole or not at all."""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from charts.sheet import ERROR_PREFIX, InputError

STANDARD_OUTPUT = Path("-")


def find_program() -> Path | None:
    """The installed cullbench beside the script, a checkout's build, or the first on PATH."""
    scripts = Path(sys.argv[0]).resolve().parent
    folders = [scripts, scripts.parent / "build", os.environ.get("PATH", "")]
    found = shutil.which("cullbench", path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else None


def make_parser(description: str | None, example: str) -> argparse.ArgumentParser:
    """src/tool/cli/charts.c lists the same options, for `cullbench plot` and `cullbench report`."""
    parser = argparse.ArgumentParser(
        description=description, epilog=f"example: %(prog)s {example}", allow_abbrev=False
    )
    parser.add_argument(
        "results", nargs="+", type=Path, metavar="RESULTS", help="CSV or JSON from cullbench"
    )
    parser.add_argument(
        "--history",
        action="store_true",
        help="show the results over their commits, as is done for a folder",
    )
    parser.add_argument(
        "--cullbench",
        type=Path,
        default=find_program(),
        metavar="FILE",
        help="the program, if it is not beside this script, in build/ or on PATH",
    )
    return parser


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Reads the words as cullbench does: options anywhere, and values that start with a dash."""
    words: list[str] = []
    for word in sys.argv[1:]:
        wants_value = (
            words
            and "--" not in words
            and re.fullmatch(r"-o|--(?!(help|history|run-plugins)$)[\w-]+", words[-1])
        )
        if wants_value and word.startswith("-"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    # The intermixed parser mishandles "--".
    args = parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)
    args.history |= any(file.is_dir() for file in args.results)
    return args


def default_output(args: argparse.Namespace, suffix: str) -> Path:
    first: Path = args.results[0]
    return Path("history" + suffix) if args.history else first.with_suffix(suffix)


def write_file(file: Path, data: bytes, inputs: Sequence[Path]) -> None:
    if file == STANDARD_OUTPUT:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    if file.exists() and any(file.samefile(source) for source in inputs):
        raise InputError(f"{file}: it is one of the inputs")
    if file.exists() and not file.is_file():
        file.write_bytes(data)
        return
    target = file.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
    print(f"Wrote {file}")


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
    except OSError as error:
        sys.exit(f"{ERROR_PREFIX}{error.filename or 'output'}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)
