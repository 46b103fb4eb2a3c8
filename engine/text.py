"""Names and notes come from the evidence, so they are shown only after passing through here."""

import unicodedata

# Controls, direction overrides, undecodable bytes and line breaks: in a name, each could forge or hide output.
_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # Persian and Indic spelling needs them


def plain(value: object) -> str:
    """The value as one line of text, with whatever is invisible or could act as a command spelled as an escape."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(
        escaped(sign) if unicodedata.category(sign) in _UNSAFE_CATEGORIES and sign not in _JOINERS else sign
        for sign in text
    )


def escaped(sign: str) -> str:
    return ascii(sign)[1:-1]


def placed(path: object, member: str | None) -> str:
    """A file's path, followed by the place within it if it is a container."""
    return f"{path} > {member}" if member else str(path)
