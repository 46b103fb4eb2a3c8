"""The software that a result depends on."""

import platform
from importlib.metadata import version

_LIBRARIES = ("numpy", "numba", "opencv-contrib-python-headless", "pillow", "pillow-heif", "imagecodecs", "pypdfium2")


def versions() -> dict[str, str]:
    return {
        "tiepoint": version("tiepoint"),
        "python": platform.python_version(),
        "system": platform.platform(),
        **{library: version(library) for library in _LIBRARIES},
    }
