"""The status bar: what the case holds, and how each long job is going."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStatusBar, QWidget

from tiepoint.app.gui.base.widgets import STRETCH, fill, label, progress_bar, row, show_progress, tool
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.state.activity import Activity, describe
from tiepoint.engine.wording import counted

_MESSAGE_MILLISECONDS = 8000


class Meter(QWidget):
    """Visible while its activity runs."""

    def __init__(self, activity: Activity, *buttons: QWidget) -> None:
        super().__init__()
        self._activity = activity
        self.text, self._bar = label(role="muted"), progress_bar("Progress")
        self._bar.setFixedWidth(120)
        fill(self, row(STRETCH, self.text, self._bar, *buttons, margins=(8, 0, 4, 0), spacing=8))
        activity.changed.connect(self._show)
        self.hide()

    def _show(self) -> None:
        progress = self._activity.progress
        self.setVisible(progress is not None)
        if progress:
            self.text.setText(describe(progress))
            show_progress(self._bar, progress.done, progress.total)


class StatusBar(QStatusBar):
    def __init__(self, context: Context, warming: Activity, stoppable: Sequence[Activity]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._evidence, self._commands, self._stoppable = context.evidence, context.commands, stoppable
        self.setFixedHeight(self.fontMetrics().height() + 16)
        self.setMinimumWidth(1)  # so that a long line never widens the window
        self.setContentsMargins(6, 0, 4, 0)
        self.summary = label(role="muted")
        self._resume = tool(self._commands.resume, text=True)
        self.addWidget(self.summary)
        self.addPermanentWidget(Meter(warming))
        for activity in stoppable:
            self.addPermanentWidget(Meter(activity, tool(self._commands.stop)))
            self._commands.stop.triggered.connect(activity.stop)
        self.addPermanentWidget(Meter(self._evidence.activity, tool(self._commands.pause)))
        self.addPermanentWidget(self._resume)

        self._commands.pause.triggered.connect(self._evidence.activity.stop)
        self._commands.resume.triggered.connect(lambda: self._evidence.scan(self._evidence.unfinished))
        context.session.announced.connect(lambda message: self.showMessage(message, _MESSAGE_MILLISECONDS))
        self._evidence.changed.connect(self._show)
        for activity in (self._evidence.activity, *stoppable):
            activity.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        status, indexing = self._evidence.status, self._evidence.activity.progress is not None
        self._commands.pause.setEnabled(indexing)
        self._commands.resume.setEnabled(not indexing and bool(self._evidence.unfinished))
        self._commands.stop.setEnabled(any(activity.progress for activity in self._stoppable))
        self._resume.setVisible(self._commands.resume.isEnabled())
        parts = []
        if status and self._evidence.sources:
            parts = [counted(status.pictures, "picture"), f"{status.indexed:,} of {counted(status.files, 'file')} read"]
            if unplugged := sum(not source.available for source in self._evidence.sources):
                parts.append(f"{counted(unplugged, 'source')} unplugged")
        self.summary.setText("  ·  ".join(parts))
