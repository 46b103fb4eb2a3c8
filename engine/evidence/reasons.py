"""Why a file was not read, in words that a person can act on."""

NOT_A_PICTURE = "not a picture or a container"
EMPTY = "empty file"


def system_reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
