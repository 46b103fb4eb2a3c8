"""E-mail: single messages (.eml) and mailboxes (mbox)."""

import codecs
import email
import email.policy
import io
import re
from collections.abc import Iterator
from email.message import Message
from functools import partial
from itertools import count

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import limits, reasons
from tiepoint.engine.evidence.parts import Member, Section, Stream

_SEPARATOR = re.compile(rb"From \S* .*\d\d:\d\d")  # the time tells it from a sentence that starts alike


def attachments(stream: Stream) -> Iterator[Member]:
    """Lists attached and inline files, also those of forwarded messages."""
    text = stream.read().removeprefix(codecs.BOM_UTF8).lstrip()
    message = email.message_from_bytes(text, policy=email.policy.default)
    leaves = (part for part in message.walk() if not part.is_multipart())
    for number, part in enumerate(leaves, 1):
        name = part.get_filename()
        is_body = not name and part.get_content_maintype() == "text"
        yield Member(name or f"part {number}", 0, partial(_open, part), structural=is_body)


def messages(stream: Stream) -> Iterator[Section]:
    stream.readline()
    for number in count(1):
        message = io.BytesIO()
        while (line := stream.readline(limits.MOST_BYTES)) and not _SEPARATOR.match(line):
            if message.tell() + message.write(line) > limits.MOST_BYTES:
                raise UnreadableError(f"message {number} is {limits.TOO_MANY_BYTES}")
        message.seek(0)
        yield Section(f"message {number}", partial(attachments, message))
        if not line:
            return


def _open(part: Message) -> Stream:
    is_enveloped = part.get_param("smime-type") == "enveloped-data"
    if is_enveloped or part.get_content_type() == "application/pgp-encrypted":
        raise UnreadableError(reasons.ENCRYPTED)
    if encoding := part["Content-Transfer-Encoding"]:  # with a space after it, the library would not decode
        part.replace_header("Content-Transfer-Encoding", encoding.strip())
    content = part.get_payload(decode=True)
    return io.BytesIO(content if isinstance(content, bytes) else b"")
