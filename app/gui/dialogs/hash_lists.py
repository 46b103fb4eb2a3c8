"""The hash lists of a case: importing them, what they flag, and exporting the case's own hashes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tiepoint.app.gui.base.tables import Rows, Table
from tiepoint.app.gui.base.widgets import STRETCH, button, label, row
from tiepoint.app.gui.context import Context
from tiepoint.app.gui.dialogs.export import written
from tiepoint.app.gui.dialogs.prompts import Dialog, choose_file, choose_target, confirm
from tiepoint.app.gui.dialogs.task import Result, TaskDialog
from tiepoint.app.gui.state.subjects import place
from tiepoint.engine.hashlists import flagging
from tiepoint.engine.hashlists.writing import export_hashes
from tiepoint.engine.progress import OnCount
from tiepoint.engine.reports.options import HashFormat
from tiepoint.engine.store.hash_lists import Flag, FlaggedFile, HashList
from tiepoint.engine.text import plain
from tiepoint.engine.wording import counted

_ABOUT = (
    "A list flags the files that it names as notable, or as known and so safe to hide. "
    "Sum files, hashdeep, CSV, Project VIC, PDQ and NSRL RDS v3 are recognised by their content."
)


class HashListsDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent, "Hash Lists", width=720)
        self._session, self._evidence = context.session, context.evidence
        self.lists = Rows[HashList](
            {
                "List": lambda each: plain(each.name),
                "Flags as": lambda each: each.flag.capitalize(),
                "Format": lambda each: each.format,
                "Entries": lambda each: each.entries or 0,
                "Hits": lambda each: each.hits,
            },
            self,
        )
        self.files = Rows[FlaggedFile](
            {
                "Flagged file": lambda file: place(str(file.path), file.member),
                "Flag": lambda file: file.hit.flag.capitalize(),
                "List": lambda file: plain(file.hit.list_name),
                "Listed as": lambda file: plain(file.hit.label),
            },
            self,
        )
        self.table = Table("Hash lists", self.lists, (260, 90, 130, 90), sortable=False)
        self.table.setFixedHeight(130)
        flagged = Table("Flagged files", self.files, (350, 80, 120))
        for table in (self.table, flagged):
            table.setProperty("role", "framed")
        self._remove = button("Remove…", self._remove_current)
        imports = [button(f"Import as {flag.capitalize()}…", partial(self.import_list, flag)) for flag in Flag]
        export, formats = QPushButton("Export the Case's Hashes…", autoDefault=False), QMenu(self)
        for format in HashFormat:
            formats.addAction(format.value, partial(self.export, format))
        export.setMenu(formats)
        self.lay_out(
            label(_ABOUT, "muted", wrap=True),
            row(*imports, self._remove, STRETCH, export),
            self.table,
            flagged,
            dismiss="Close",
        )
        self.resize(720, 520)
        self._load()

    def done(self, code: int) -> None:
        self._session.listing.drop(self)
        super().done(code)

    def import_list(self, flag: Flag) -> None:
        def work(path: Path, advance: OnCount) -> Result:
            added = flagging.import_list(self._session.case, path, flag, progress=advance)
            hits = counted(added.hits, "file")
            return Result(True, "The list is imported", f"{plain(added.name)} flags {hits} as {flag}.")

        if path := choose_file(self, "Import a Hash List"):
            self._run("Importing the list", partial(work, path))

    def export(self, format: HashFormat) -> None:
        def work(out: Path, advance: OnCount) -> Result:
            return written(
                f"Exported {counted(export_hashes(self._session.case, out, format, advance), 'hash', 'hashes')}", out
            )

        if out := choose_target(self, "Export Hashes", f"{format}.txt"):
            self._run("Exporting hashes", partial(work, out))

    def _remove_current(self) -> None:
        name = self.lists.items[self.table.currentIndex().row()].name

        def work(_: OnCount) -> Result:
            flagging.remove_list(self._session.case, name)
            return Result(True, "The list is removed")

        confirm(
            self,
            "Remove List",
            f"Remove “{plain(name)}” and its flags from the case?",
            "Remove",
            lambda: self._run("Removing the list", work),
        )

    def _run(self, doing: str, work: Callable[[OnCount], Result]) -> None:
        task = TaskDialog(self, self._session, doing, work)
        task.finished.connect(self._load)
        task.finished.connect(self._evidence.refresh_flags)
        task.open()

    def _load(self) -> None:
        case = self._session.case
        self._session.listing.run(
            lambda: (flagging.lists(case), list(flagging.flagged_files(case))), self._show, topic=self
        )

    def _show(self, found: tuple[list[HashList], list[FlaggedFile]]) -> None:
        self.lists.replace(found[0])
        self.files.replace(found[1])
        self.table.selectRow(0)
        self._remove.setEnabled(bool(self.lists.items))
