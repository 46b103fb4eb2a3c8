#!/usr/bin/env python3
"""Run Tiepoint from this folder. All that it needs is set up first, in .venv, so only Python has to be installed.

python3 run.py demo      open the sample
python3 run.py test      run the tests; further arguments go to pytest
python3 run.py check     run the formatter's check, the linter, the type checker and the import contracts
python3 run.py ...       any other arguments, or none, go to the tiepoint command
"""

from __future__ import annotations

import ctypes.util
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 11)
UV = "uv>=0.14"

# The system libraries that Qt's wheel links to, by Debian package. Their dependencies bring the rest.
QT_LIBRARIES = {
    "libdbus-1-3": "dbus-1",
    "libegl1": "EGL",
    "libfontconfig1": "fontconfig",
    "libgl1": "GL",
    "libglib2.0-0": "glib-2.0",
    "libxkbcommon0": "xkbcommon",
}
DISPLAY_LIBRARIES = {
    "libxcb-cursor0": "xcb-cursor",
    "libxcb-icccm4": "xcb-icccm",
    "libxcb-keysyms1": "xcb-keysyms",
    "libxcb-shape0": "xcb-shape",
    "libxkbcommon-x11-0": "xkbcommon-x11",
}

CHECKS = (["ruff", "format", "--check"], ["ruff", "check"], ["mypy"], ["lint-imports"])


def call(*command: str | Path, **options: object) -> None:
    """Run one step, and stop with its status if it fails."""
    if status := subprocess.call(command, **options):
        sys.exit(status)


def missing_packages(*, testing: bool) -> list[str]:
    """The Debian packages that this run needs and the system lacks."""
    if sys.platform != "linux":
        return []
    libraries = {}
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        libraries = QT_LIBRARIES | DISPLAY_LIBRARIES
    elif testing:
        libraries = QT_LIBRARIES
    missing = [package for package, name in libraries.items() if not ctypes.util.find_library(name)]
    if not importlib.util.find_spec("ensurepip"):
        missing.append("python3-venv")
    return missing


def install_packages(packages: list[str]) -> None:
    """Install them if that needs no password. Otherwise say how, and stop."""
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's equivalents of these Debian packages, then try again: {' '.join(packages)}")
    script = f"apt-get update && apt-get install -y --no-install-recommends {' '.join(packages)}"
    sudo = ["sudo", "--non-interactive"] if os.geteuid() else []
    if sudo and not (shutil.which("sudo") and subprocess.run([*sudo, "true"], capture_output=True).returncode == 0):
        sys.exit(f"Some system packages are missing. Run this, then try again:\n\n  sudo sh -c {shlex.quote(script)}\n")
    print("Installing system packages:", *packages, file=sys.stderr)
    call(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", script, stdout=sys.stderr)


def can_compile() -> bool:
    return bool(shutil.which("c++")) and Path(sysconfig.get_path("include"), "Python.h").exists()


def install_project(*, developing: bool) -> None:
    """Bring .venv up to date with uv.lock, which takes a moment once it is."""
    if not shutil.which("uv", path=PROGRAMS):
        print(f"Setting up {ENVIRONMENT}. This is needed only once.", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        call(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", UV)
    groups = ["--all-extras"] if developing else ["--no-dev"]
    if developing and not can_compile():
        groups += ["--no-extra", "pdq"]  # it has no wheel for Linux; its tests are then skipped
    environment = os.environ | {"VIRTUAL_ENV": str(ENVIRONMENT)}
    # --inexact keeps uv itself, and the tools of an earlier test run.
    call(PROGRAMS / "uv", "sync", "--active", "--frozen", "--inexact", "--quiet", *groups, cwd=ROOT, env=environment)


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Tiepoint needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    task = arguments[0] if arguments else None
    if packages := missing_packages(testing=task == "test"):
        install_packages(packages)
    install_project(developing=task in ("test", "check"))
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if task == "test":
        call(PROGRAMS / "pytest", *arguments[1:], cwd=ROOT)
    elif task == "check":
        for program, *options in CHECKS:
            call(PROGRAMS / program, *options, cwd=ROOT)
    elif os.name == "nt":
        call(PROGRAMS / "tiepoint", *arguments)
    else:  # Taking this process's place lets Ctrl+C reach Tiepoint alone.
        os.execv(PROGRAMS / "tiepoint", ["tiepoint", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
