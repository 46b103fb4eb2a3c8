"""Names for the members of a container, such that each names one thing."""

from collections import Counter

from tiepoint.engine.evidence.reasons import as_text


def joined(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent and name else parent or name


class MemberNames:
    """Archives and messages may use one name twice, or for both a file and a folder."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def unique(self, name: str) -> str:
        """Gives the name as it is, or numbered like "photo.jpg (2)" where it would clash."""
        *folders, leaf = as_text(name).split("/")
        path = ""
        for folder in folders:
            path += folder
            while path in self._files:
                path += " (folder)"
            self._folders.add(path)
            path += "/"
        candidate = path = path + leaf
        while candidate in self._files or candidate in self._folders:
            self._repeats[path] += 1
            candidate = f"{path} ({self._repeats[path] + 1})"
        self._files.add(candidate)
        return candidate
