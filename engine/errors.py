"""The errors that Tiepoint raises on purpose. Each message is a sentence that a user can act on."""


class TiepointError(Exception):
    """The base of every expected failure."""


class SettingError(TiepointError, ValueError):
    """An argument is out of range or malformed."""


class UnreadableError(TiepointError):
    """A file, or a member of one, cannot be read."""


class CaseError(TiepointError):
    """A case cannot be opened or changed."""


class CaseBusyError(CaseError):
    """Another process has the case open for writing."""


class StoppedError(TiepointError):
    """Work was cut short because it was asked to stop, or its case was closed."""

    def __init__(self) -> None:
        super().__init__("The work was stopped before it finished.")
