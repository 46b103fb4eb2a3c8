"""Have Tiepoint and each installed peer find the copies in one collection: `python -m benchmarks.peers PHOTOS`."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks import sets
from benchmarks.measuring import Run, report, run, tiepoint, warm_up
from benchmarks.scoring import claimed_pairs, score_groups

Answer = tuple[Run, list[list[str]]]  # the cost, and the groups of paths
Tool = Callable[[Sequence[Path], Path], Answer]  # given the folders to read and an empty one to write in

COMMANDS = ("img-fp", "czkawka_cli")
LIBRARIES = {"pdqhash": "pdqhash", "imagehash": "imagehash", "dinov2": "transformers"}  # with the module each needs
SETS = (
    "common",
    "hard",
    "branded",
)  # in the others, catalog pictures share backgrounds, and a pair of them may be true


def with_tiepoint(folders: Sequence[Path], scratch: Path) -> Answer:
    case = ("--case", scratch / "case")
    done = tiepoint("index", *folders, *case).then(tiepoint("groups", *case, "--json"))
    return done, [[member["path"] for member in group["members"]] for group in done.lines()]


def with_img_fp(folders: Sequence[Path], scratch: Path) -> Answer:
    out = scratch / "groups.json"
    done = run("img-fp", *folders, "--recursive", "--no-cache", "--output", out)
    # Its groups say only that each member matches one of them, so it is judged by the pairs that it lists.
    return done, [[pair["a"], pair["b"]] for pair in json.loads(out.read_bytes())["pairs"]]


def with_czkawka(folders: Sequence[Path], scratch: Path) -> Answer:
    out = scratch / "groups.json"
    places = [word for folder in folders for word in ("--directories", folder.resolve())]
    # Its defaults find next to no edited copy, so it gets the most forgiving settings that its help recommends.
    forgiving = ("--max-difference", 20, "--image-filter", "Lanczos3")
    thorough = ("--minimal-file-size", 1, "--geometric-invariance", "mirror-flip-rotate90")
    output = ("--disable-cache", "--ignore-error-code-on-found", "--compact-file-to-save", out)
    done = run("czkawka_cli", "image", *places, *forgiving, *thorough, *output)
    return done, [[file["path"] for file in group] for group in json.loads(out.read_bytes())]


def with_library(python: Path, library: str, folders: Sequence[Path], _scratch: Path) -> Answer:
    done = run(python, Path(__file__).with_name("peer_libraries.py"), library, *folders)
    return done, json.loads(done.output)


def tools(python: Path) -> dict[str, Tool | None]:
    """Every tool by name, with None for one that is not installed."""

    def has_module(module: str) -> bool:
        probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({module!r}))"
        return subprocess.call([python, "-c", probe]) == 0

    commands = {"img-fp": with_img_fp, "czkawka_cli": with_czkawka}
    return {
        "tiepoint": with_tiepoint,
        **{name: tool if shutil.which(name) else None for name, tool in commands.items()},
        **{
            name: partial(with_library, python, name) if has_module(needs) else None
            for name, needs in LIBRARIES.items()
        },
    }


def measured(tool: Tool, folders: Sequence[Path], truth: dict | None) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        done, groups = tool(folders, Path(scratch))
    return done.cost() | (score_groups(truth, groups) if truth else {"claimed": len(claimed_pairs(groups))})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photographs, no two alike")
    parser.add_argument("--set", choices=SETS, default="common", help="the edits that make the copies")
    parser.add_argument(
        "--as-is", action="store_true", help="take any folder as it is, and only count the claimed pairs"
    )
    parser.add_argument("--tools", nargs="+", choices=["tiepoint", *COMMANDS, *LIBRARIES], help="only these")
    parser.add_argument("--python", type=Path, default=sys.executable, help="the Python that has the peer libraries")
    sets.add_arguments(parser)
    arguments = parser.parse_args()
    folders, truth = [arguments.photos], None
    if not arguments.as_is:
        copies = sets.copy_set(arguments.set, arguments.photos, arguments.work, arguments.seed)
        folders, truth = [copies.catalog, copies.queries], copies.truth()
    for name, tool in tools(arguments.python).items():
        if name in (arguments.tools or [name]):
            if tool is with_tiepoint:
                warm_up()
            report(name, measured(tool, folders, truth) if tool else {"installed": False})
