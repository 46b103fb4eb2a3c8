"""What a drop or a paste holds, and the sheet that says what dropping will do."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.base.widgets import Placeholder, column, fill, row
from tiepoint.app.gui.viewer.images import as_png

# Chromium offers a dragged picture's bytes under no picture type: on Linux as the second, on Windows as the third.
_PICTURE_FORMATS = ("image/", "application/octet-stream", 'application/x-qt-windows-mime;value="FileContents"')
_WINDOWS_LINK = b"[InternetShortcut]"  # how a dragged link begins there


@dataclass(frozen=True)
class Parcel:
    """Local paths, or else the bytes of a picture. A link is neither: it is never fetched."""

    paths: tuple[Path, ...] = ()
    picture: bytes = b""
    name: str = ""  # of the picture, if its address gives one

    @classmethod
    def of(cls, data: QMimeData) -> "Parcel":
        if paths := local_paths(data):
            return cls(paths)
        # The bytes as they were offered keep their hash and EXIF, which a decoded image has lost.
        for kind in _picture_formats(data):
            if (offered := bytes(data.data(kind).data())) and not offered.startswith(_WINDOWS_LINK):
                return cls(picture=offered, name=next((url.fileName() for url in data.urls() if url.host()), ""))
        return cls(picture=as_png(QImage(data.imageData()))) if data.hasImage() else cls()


def is_worth_dropping(data: QMimeData) -> bool:
    """A link is let in too, so that the window can say why it takes nothing from it."""
    return data.hasUrls() or data.hasImage() or bool(_picture_formats(data))


def _picture_formats(data: QMimeData) -> list[str]:
    return [kind for kind in data.formats() if kind.startswith(_PICTURE_FORMATS)]


def local_paths(data: QMimeData) -> tuple[Path, ...]:
    return tuple(Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile())


class DropSheet(QWidget):
    """Covers the window during a drag. A folder can be evidence or queries, so it gets a zone for each."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._queries, self._evidence = Placeholder(), Placeholder()
        self._zones = [column(zone, role="dropzone") for zone in (self._queries, self._evidence)]
        self._evidence.say("folder-plus-outline", "Add as evidence", "It is indexed, and never written to.")
        self._zones[0].setMinimumWidth(250)
        fill(self, row(*self._zones, margins=(12, 12, 12, 12), spacing=12, grow=self._zones[1], role="panel"))
        self.hide()

    def cover(self, data: QMimeData, *, has_evidence: bool) -> None:
        folders = any(path.is_dir() for path in local_paths(data))
        self._queries.say("image-search-outline", "Search for its pictures" if folders else "Find copies", "")
        self._zones[0].setVisible(has_evidence or not folders)
        self._zones[1].setVisible(folders)
        self.setGeometry(self.window().rect())
        self.show()
        self.raise_()

    def aim(self, point: QPointF) -> bool:
        """Light the zone under the pointer. True if it is that of the queries."""
        queries, evidence = self._zones
        on_queries = not queries.isHidden() and (evidence.isHidden() or point.x() < evidence.x())
        for zone, lit in ((queries, on_queries), (evidence, not on_queries)):
            zone.setProperty("role", "dropping" if lit else "dropzone")
            zone.style().polish(zone)
        return on_queries
