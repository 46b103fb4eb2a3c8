"""Why a file was not read, in words that a person can act on."""

from tiepoint.engine.errors import UnreadableError

NOT_A_PICTURE = "not a picture or a container"
NOT_A_FILE = "a folder, pipe, socket or device, not a file"
EMPTY = "empty file"
NO_PICTURES = "holds no pictures"
ENCRYPTED = "encrypted: add a decrypted copy"
NEEDS_VIDEO = "video: install the video extra, tiepoint[video]"
OUT_OF_MEMORY = "not enough memory to decode it"

HARMLESS = frozenset({NOT_A_PICTURE, EMPTY, NO_PICTURES})  # no picture was missed


def system_reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def reason_for(error: Exception, format: str) -> str:
    """Words whatever a library raised. Given damaged input, they raise nearly every kind of exception."""
    match error:
        case UnreadableError():
            return str(error)
        case MemoryError():
            return OUT_OF_MEMORY
        case OSError(strerror=str()):
            return system_reason(error)
    return f"damaged or unsupported {format}: {str(error) or 'it ends too soon'}"


def link_reason(target: str) -> str:
    return f"a link to {as_text(target)}; links are not followed"


def as_text(name: str) -> str:
    """Spells out the bytes of a name that were not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
