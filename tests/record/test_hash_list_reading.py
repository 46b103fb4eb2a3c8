import hashlib
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.hashlists.reading import read_list

MD5, SHA1, SHA256 = (hashlib.new(name, b"a").hexdigest() for name in ("md5", "sha1", "sha256"))
OTHER = hashlib.md5(b"b").hexdigest()
PDQ = "0f" * 32
BALANCED = ("f0", "33", "55")


def read(text):
    format, entries = read_list(io.BytesIO(text.encode()))
    return format, [({kind.value: digest.hex() for kind, digest in e.digests.items()}, e.label) for e in entries]


def vic(value):
    return json.dumps({"@odata.context": "DataModels/2.0.xml", "value": value})


LISTS = [
    (f"{MD5}  a b.jpg\n{SHA1} *c.jpg\n", "checksum list", [({"md5": MD5}, "a b.jpg"), ({"sha1": SHA1}, "c.jpg")]),
    (f"{SHA256}\n", "checksum list", [({"sha256": SHA256}, "")]),
    (f"\\{MD5}  a\\\\b\\nc\n", "checksum list", [({"md5": MD5}, "a\\b\nc")]),
    (f"SHA256 (a (1).jpg) = {SHA256}\n", "checksum list", [({"sha256": SHA256}, "a (1).jpg")]),
    (f"Seized drive\nMD5\n# made on Monday\n{MD5}\n", "checksum list", [({"md5": MD5}, "")]),
    (f"{MD5}  {OTHER}\n", "checksum list", [({"md5": MD5}, OTHER)]),
    (f"{PDQ}  balanced.jpg\n", "checksum list", [({"sha256": PDQ}, "balanced.jpg")]),
    (
        f"%%%% HASHDEEP-1.0\n%%%% size,md5,tiger,sha-256,filename\n## $\n1,{MD5},{'0' * 48},{SHA256},a,b.jpg\n",
        "hashdeep",
        [({"md5": MD5, "sha256": SHA256}, "a,b.jpg")],
    ),
    (
        f'File Name,Parent MD5,MD5 Hash,SHA-1\nfolder,,,\n"a, b.jpg",{OTHER},{MD5},{SHA1}\n',
        "CSV",
        [({"md5": MD5, "sha1": SHA1}, "a, b.jpg")],
    ),
    (f"Export;;\nname;size;hash\n{OTHER};1,5;{SHA1}\n", "CSV", [({"sha1": SHA1}, OTHER)]),
    (f"{MD5}\ta.jpg\n", "CSV", [({"md5": MD5}, "a.jpg")]),
    (f"{PDQ},100,a.jpg\n", "PDQ list", [({"pdq": PDQ}, "a.jpg")]),
    (f"{PDQ},100,a.jpg,\n", "PDQ list", [({"pdq": PDQ}, "a.jpg")]),
    (f"{PDQ}\n", "PDQ list", [({"pdq": PDQ}, "")]),
    ("".join(f"{n * 32}  a\n" for n in BALANCED), "PDQ list", [({"pdq": n * 32}, "a") for n in BALANCED]),
    (f"pdq {PDQ}\n", "PDQ list", [({"pdq": PDQ}, "")]),
    (f"hash={PDQ},norm=128,delta=0,quality=100,filename=a.jpg\n", "PDQ list", [({"pdq": PDQ}, "a.jpg")]),
    (f"sha256,pdq\n{SHA256},{PDQ}\n", "CSV", [({"sha256": SHA256, "pdq": PDQ}, "")]),
    (
        vic([{"MediaID": 7, "Category": 0, "MD5": MD5, "SHA1": None, "Exifs": [{"MD5": MD5}]}]),
        "Project VIC",
        [({"md5": MD5}, "Category 0, MediaID 7")],
    ),
    (
        vic([{"CaseID": "1", "Media": [{"MediaFiles": [{"MD5": MD5}], "MD5": MD5, "SHA1": SHA1, "Category": 1}]}]),
        "Project VIC",
        [({"md5": MD5, "sha1": SHA1}, "Category 1")],
    ),
    (
        vic([{"MD5": MD5, "AlternativeHashes": [{"HashName": "SHA256", "HashValue": SHA256}]}]),
        "Project VIC",
        [({"md5": MD5, "sha256": SHA256}, "")],
    ),
]


@pytest.mark.parametrize(("text", "format", "entries"), LISTS)
def test_each_format_is_recognised_and_read(text, format, entries):
    assert read(text) == (format, entries)


@pytest.mark.parametrize(("text", "format", "entries"), LISTS)
def test_a_list_saved_on_windows_reads_as_a_clean_one(text, format, entries):
    for digest in (MD5, SHA1, SHA256, PDQ):
        text = text.replace(digest, digest.upper())
    assert read("\ufeff\r\n" + text.replace("\n", "\r\n\r\n")) == (format, entries)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{MD5}  a\n\n{MD5[:-1]}  b\n", "Line 3: .* is not a hash"),
        (f"{MD5[:-1]}g  a\n{MD5}  b\n", "Line 1: .* is not a hash"),
        (f"{MD5}  a\nmd5sum: b: Permission denied\n", "Line 2"),
        (f"{'a1' * 64}  sha512.jpg\n", "Line 1: .* is not a hash"),
        (f"RMD160 (a) = {SHA1}\n", "Line 1: RMD160 hashes cannot be looked up"),
        (f"name,md5\na,1.23457E+31\nb,{MD5}\n", "Line 2: '1.23457E"),
        (f"name,md5\na,{SHA1}\n", "Line 2: .*32 for MD5"),
        (f"name,md5\na,{MD5}\nb,,{OTHER}\n", "Line 3: column 2 holds no hash"),
        (f'md5,name\n{MD5},"a\n{OTHER},b\n', "Line 3: unexpected end"),
        (f"%%%% HASHDEEP-1.0\n%%%% size,md5,filename\n1,{MD5},a\n2,{OTHER}\n", "Line 4: it has 2 of"),
        (f"%%%% HASHDEEP-1.0\n%%%% size,tiger,filename\n1,{'1' * 48},a\n", "Line 3: .* no md5"),
        (vic([{"MD5": MD5}, {"MD5": "x"}]), "Media record 2"),
        (vic([{"MD5": MD5}, 3]), "Media record 2"),
        (vic([{"MD5": MD5}])[:-2], "not whole JSON"),
        (vic([]), "no Project VIC media"),
        ("", "holds no MD5"),
        (MD5.encode("utf-16-le").decode(), "not UTF-8"),
    ],
)
def test_a_bad_list_is_refused_with_the_place_of_the_fault(text, message):
    with pytest.raises(UnreadableError, match=message):
        read(text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=12), min_size=1, max_size=4))
def test_no_file_name_can_hide_or_change_a_hash(names):
    digests = [hashlib.md5(bytes([n])).hexdigest() for n in range(len(names))]
    _, entries = read("".join(f"{digest}  {name}\n" for digest, name in zip(digests, names, strict=True)))
    assert [found for found, _ in entries] == [{"md5": digest} for digest in digests]
