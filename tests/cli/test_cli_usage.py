import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import typer

from tiepoint.app import gui
from tiepoint.app.cli.commands import app
from tiepoint.engine import sample

QUERY = sample.QUERIES[0]
MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"


def every_command(group, prefix=""):
    for name, command in group.commands.items():
        yield prefix + name, command
        if hasattr(command, "commands"):
            yield from every_command(command, f"{prefix}{name} ")


@pytest.fixture
def windows(monkeypatch):
    """What the window was asked to open."""
    opened = []
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(gui, "run", lambda paths, **options: opened.append((paths, options)) or 0)
    return opened


def test_version(tiepoint):
    assert tiepoint("--version").output == f"tiepoint {version('tiepoint')}\n"


def test_the_manual_has_every_command_and_option():
    manual = MANUAL.read_text("utf-8")
    for name, command in every_command(typer.main.get_group(app)):
        options = [option for parameter in command.params for option in parameter.opts if option.startswith("-")]
        assert [words for words in (f"tiepoint {name}", *options) if words not in manual] == []


def test_starting_up_imports_nothing_heavy():
    probe = "import sys, tiepoint.app.cli.commands; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert {"numpy", "numba", "cv2", "PySide6", "sqlite_utils", "rich"}.isdisjoint(imported)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-a", "1.5"], "from 0 to 1"),
        (["-w", "nan"], "from 0 to 1"),
        (["--stage", "0"], "from 1 to 100"),
        (["--method", "magic"], "magic"),
        (["--top", "-1"], "--top"),
        (["--region", "1,2,3"], "four whole numbers"),
        (["--jobs", "0"], "--jobs"),
        (["missing.jpg"], "does not exist"),
    ],
)
def test_wrong_usage_names_its_cause(tiepoint, options, cause):
    done = tiepoint("search", QUERY, *options)
    assert (done.status, done.output) == (2, "")
    assert cause in done.messages


@pytest.mark.parametrize("command", [["search", QUERY], ["status"], ["groups"], ["index"], ["sources"]])
def test_a_mistyped_case_is_not_made(tiepoint, tmp_path, command):
    done = tiepoint(*command, "--case", tmp_path / "typo")
    assert done.status == 1
    assert "There is no case" in done.messages
    assert not (tmp_path / "typo").exists()


def test_paths_alone_open_the_window(tiepoint, windows, tmp_path, monkeypatch):
    monkeypatch.chdir(sample.ROOT)
    assert tiepoint().status == tiepoint("archive", QUERY).status == tiepoint("--case", tmp_path).status == 0
    assert windows == [
        ([], {"case_folder": None}),
        ([Path("archive"), QUERY], {"case_folder": None}),
        ([], {"case_folder": tmp_path}),
    ]


def test_a_command_wins_over_a_folder_of_its_name(tiepoint, windows, tmp_path, monkeypatch):
    (tmp_path / "status").mkdir()
    monkeypatch.chdir(tmp_path)
    assert "Show what was read" in tiepoint("status", "--help").output
    assert "Did you mean 'search'" in tiepoint("serach", QUERY).messages
    assert windows == []


def test_the_demo_leaves_the_default_case_alone(tiepoint, windows):
    assert tiepoint("demo").status == 0
    [(_, options)] = windows
    assert options["demo"]
    assert not options["case_folder"].parent.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has desktop entries")
def test_the_desktop_entry_names_files_that_exist(tiepoint, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert tiepoint("desktop-entry").status == 0
    lines = (tmp_path / "applications" / "tiepoint.desktop").read_text().splitlines()
    entry = dict(line.split("=", 1) for line in lines[1:])
    assert Path(entry["Icon"]).is_file()
    assert Path(entry["Exec"].split('"')[1]).is_file()


def test_a_name_outside_the_code_page_of_the_output_is_spelled_out(tmp_path):
    command = [sys.executable, "-c", "from tiepoint.app.cli import main; main()", "details", "--title", "Фо"]
    printed = subprocess.check_output([*command, "--case", tmp_path], env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u0424\u043e" in printed
