"""Make the pictures of the guide and the README from the bundled sample: `python -m docs.screenshots`."""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

from tests.gui.driver import User
from tiepoint.app.gui.viewer.images import as_png
from tiepoint.engine import Case, sample

IMAGES = Path(__file__).parent / "images"


def take_all(copy: Path) -> None:
    with Case(copy / "case") as case:
        case.set_details(title="Sample case")
    folders = [shutil.copytree(folder, copy / folder.name) for folder in sample.FOLDERS]
    user = User(copy / "case", *folders, shutil.copytree(sample.QUERIES[0].parent, copy / "queries") / "astronaut.jpg")

    def take(name: str, part: QWidget | None = None) -> None:
        user.window.statusBar().clearMessage()
        user.rest()
        picture = Image.open(BytesIO(as_png((part or user.window).grab().toImage()))).convert("RGB")
        if name.endswith(".png"):
            picture = ImageOps.posterize(picture, 6)  # the eye misses the difference, and the file is a third smaller
        picture.save(IMAGES / name, optimize=True, quality=72, subsampling=0)

    user.drop(*(copy / "queries" / query.name for query in sample.QUERIES[1:]))
    user.open_entry("astronaut")
    user.press("Ctrl+K, D", "C")
    user.select("astronaut-turned")
    take("window.png")

    user.press("Ctrl+K, L")
    user.open_entry("cat")
    user.select("cat-meme")
    user.press("4")
    user.inspector.tabs.setCurrentIndex(1)
    take("difference.jpg")
    user.press("1", "Ctrl+1")
    user.select("coffee.jpg")
    take("evidence.jpg")
    user.press("Ctrl+G")
    take("groups.jpg")
    user.press("Ctrl+1")
    user.select(sample.CLONED.name)
    user.press("L")
    take("clones.jpg", user.inspector.stage)
    user.press("Ctrl+E")
    take("export.png", user.dialog)
    user.quit()


if __name__ == "__main__":
    app = QApplication([])
    IMAGES.mkdir(exist_ok=True)
    # The pictures show this path, so it has no random part.
    (copy := Path(tempfile.gettempdir(), "sample")).mkdir()
    try:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(copy))
        take_all(copy)
    finally:
        shutil.rmtree(copy)
