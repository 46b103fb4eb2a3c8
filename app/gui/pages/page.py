"""What every page has."""

from typing import Any, ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from tiepoint.app.gui.context import Context
from tiepoint.app.gui.panels.gallery import Gallery
from tiepoint.app.gui.panels.sidebar import Sidebar
from tiepoint.app.gui.state.comparison import Focus

FIRST_START = "On its very first start, Tiepoint also spends up to a minute compiling its search."


class Page(QObject):
    WIDTHS: ClassVar = (270, 420, 676)  # of the sidebar, the listing and the inspector, until the user moves them
    focused = Signal()

    sidebar: QWidget
    listing: QWidget
    entries: Sidebar[Any]
    gallery: Gallery

    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.context = context

    @property
    def focus(self) -> Focus | None:
        """What the inspector should show."""
        raise NotImplementedError

    def enter(self) -> None:
        """Called as the page comes on show."""

    @property
    def keyboard(self) -> QWidget:
        """Where the arrow keys should go."""
        return self.gallery
