import gzip
import io
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage

import numpy as np
import pikepdf
import pytest
from exhibits import animated, error, only_picture, pictures, saved, scene, tarred, unread, zipped
from PIL import Image, ImageOps

from tiepoint.engine.errors import UnreadableError
from tiepoint.engine.evidence import formats, reading, reasons
from tiepoint.engine.evidence.items import Hashes
from tiepoint.engine.evidence.reading import load, read

A, B, C = (saved(scene(seed)) for seed in range(3))
DRAW = "96 0 0 64 0 0 cm /Picture Do"


def mail(**attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Pictures"
    message.set_content("See below.")
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def pdf_image(pdf, image, **entries):
    space = pikepdf.Name({"RGB": "/DeviceRGB", "L": "/DeviceGray", "CMYK": "/DeviceCMYK"}[image.mode])
    plain = {"Subtype": pikepdf.Name.Image, "ColorSpace": space, "BitsPerComponent": 8}
    stream = pdf.make_stream(b"", Width=image.width, Height=image.height, **plain, **entries)
    stream.write(zlib.compress(image.tobytes()), filter=pikepdf.Name.FlateDecode)
    return stream


def add_page(pdf, picture, content=DRAW):
    page = pdf.add_blank_page()
    page.Resources, page.Contents = {"/XObject": {"/Picture": picture}}, pdf.make_stream(content.encode())
    return page


def pdf_bytes(pdf, **options):
    file = io.BytesIO()
    pdf.save(file, **options)
    return file.getvalue()


def film(format, codec, rotation=0):
    """Four seconds: black, then three scenes, with a key frame at the start of each."""
    av = pytest.importorskip("av")
    file = io.BytesIO()
    with av.open(file, "w", format=format) as container:
        track = container.add_stream(codec, rate=25, width=96, height=64, bit_rate=10**6, gop_size=25)
        track.set_display_rotation(rotation)
        for image in [Image.new("RGB", (96, 64)), scene(1), scene(2), scene(3)]:
            for _ in range(25):
                container.mux(track.encode(av.VideoFrame.from_image(image)))
        container.mux(track.encode())
    return file.getvalue()


@pytest.mark.parametrize("held_bytes", [0, 1 << 20], ids=["streamed", "held"])
@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_nested_members_are_named_hashed_and_loaded_again(monkeypatch, compression, held_bytes):
    monkeypatch.setattr(reading, "HELD_FILE_BYTES", held_bytes)
    monkeypatch.setattr(reading, "HELD_MEMBER_BYTES", held_bytes)
    inner = zipped({"b.gif": animated([scene(1), scene(2)], "GIF"), "c.pdf": saved(scene(3), "PDF")})
    data = tarred({"./x/a.jpg": A, "in.zip": inner, "m.eml": bytes(mail(b=B)), "c.gz": gzip.compress(C)}, compression)
    found = pictures(data)
    assert list(found) == [
        "x/a.jpg",
        "in.zip/b.gif/frame 1",
        "in.zip/b.gif/frame 2",
        "in.zip/c.pdf/page 1/image 1",
        "m.eml/b",
        "c.gz/content",
    ]
    assert unread(data) == {}
    assert (next(read(data)), found["m.eml/b"].hashes) == (Hashes.of([data]), Hashes.of([B]))
    for member, picture in found.items():
        assert np.array_equal(load(data, member, picture.frame).rgb, picture.rgb)


def test_loading_says_why_it_fails():
    data = zipped({"a.jpg": A, "bad.jpg": A[:30]})
    assert load(data).member == "a.jpg"
    with pytest.raises(UnreadableError, match="holds no picture at gone"):
        load(data, "gone")
    with pytest.raises(UnreadableError, match="ends before the picture starts"):
        load(data, "bad.jpg")


def test_names_that_clash_or_are_not_text_stay_apart():
    data = tarred([("a", A), ("a", B), ("z", zipped({"b": A})), ("z/b", C), ("\udcff", A)])
    found = pictures(data)
    assert list(found) == ["a", "a (2)", "z/b", "z (folder)/b", "\\xff"]
    assert all(load(data, member).hashes == picture.hashes for member, picture in found.items())


def test_bad_members_are_listed_and_the_rest_are_read():
    data = bytearray(zipped({"locked": A, "a": A, "note": "text", "rot": B, "c": C}, zipfile.ZIP_STORED))
    data[data.index(B) + 700] ^= 1
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert list(pictures(bytes(data))) == ["a", "c"]
    assert unread(bytes(data)) == {
        "locked": reasons.ENCRYPTED,
        "note": reasons.NOT_A_PICTURE,
        "rot": "damaged or unsupported ZIP: Bad CRC-32 for file 'rot'",
    }


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_cut_short_gives_what_is_left(method):
    data = zipped({"a": A, "in.zip": zipped({"b": B}), "c": saved(scene(size=(400, 300)))}, method)[:-2000]
    found = {member: picture.truncated for member, picture in pictures(data).items()}
    assert found == {"a": False, "in.zip/b": False, "c": True}
    assert "cut short" in unread(data)[""]


def test_a_damaged_tar_header_is_reported_and_passed():
    data = tarred({"a": A, "second": B, "c": C})
    at = data.index(b"second")
    data = data.replace(b"second", b"broken")
    assert list(pictures(data)) == ["a", "c"]
    assert unread(data) == {"": f"damaged or unsupported TAR: the entry at byte {at:,} cannot be read"}


@pytest.mark.parametrize("index", ["[Content_Types].xml", "META-INF/manifest.xml"])
def test_documents_list_their_pictures_and_not_their_markup(index):
    data = zipped({index: "<x/>", "content.xml": "<x/>", "media/1.jpeg": A, "media/2.svg": "<svg/>"})
    assert (list(pictures(data)), list(unread(data))) == (["media/1.jpeg"], ["media/2.svg"])
    assert unread(zipped({index: "<x/>"})) == {"": reasons.NO_PICTURES}


def test_encrypted_documents_say_so():
    pdf = pikepdf.open(io.BytesIO(saved(scene(), "PDF")))
    assert unread(pdf_bytes(pdf, encryption=pikepdf.Encryption(user="secret"))) == {"": reasons.ENCRYPTED}
    assert len(pictures(pdf_bytes(pdf, encryption=pikepdf.Encryption(owner="only against copying")))) == 1
    assert unread(zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"})) == {"": reasons.ENCRYPTED}


@pytest.mark.parametrize(
    ("start", "newline"), [(b"", b"\n"), (b"", b"\r\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"\n", b"\r"), (b"", b" \n")]
)
def test_mail_gives_attached_inline_and_forwarded_pictures(start, newline):
    message = mail(**{"été.jpg": A})
    message.add_attachment(B, "image", "jpeg", disposition="inline")
    message.add_attachment(mail(**{"été.jpg": C}))
    data = start + b"".join(line + (newline if line else newline.lstrip(b" ")) for line in bytes(message).splitlines())
    assert (list(pictures(data)), unread(data)) == (["été.jpg", "part 3", "été.jpg (2)"], {})


def test_a_mailbox_gives_each_message():
    data = b"".join(b"From - Sat Jan  2 10:00:00 2021\n" + bytes(each) for each in [mail(a=A), mail(), mail(b=B)])
    assert list(pictures(data)) == ["message 1/a", "message 3/b"]


def test_pdf_gives_jpegs_byte_for_byte_with_their_page_and_its_attachments():
    pdf = pikepdf.new()
    for _ in range(40):
        pdf.add_blank_page()
    image = pdf_image(pdf, scene())
    image.write(A, filter=pikepdf.Name.DCTDecode)
    add_page(pdf, image, "9 0 0 6 0 0 cm /Picture Do")
    pdf.attachments["b.jpg"] = B
    found = {member: picture.hashes for member, picture in pictures(pdf_bytes(pdf)).items()}
    assert found == {"page 41/image 1": Hashes.of([A]), "attachments/b.jpg": Hashes.of([B])}


@pytest.mark.parametrize(
    ("matrix", "rotation", "shown"),
    [
        ("9 0 0 20", 0, scene()),
        ("9 0 0 -6", 0, ImageOps.flip(scene())),
        ("0 9 -6 0", 0, scene().rotate(90, expand=True)),
        ("0 9 -6 0", 90, scene()),
    ],
)
def test_pdf_bitmaps_keep_their_pixels_and_stand_as_on_the_page(matrix, rotation, shown):
    pdf = pikepdf.new()
    add_page(pdf, pdf_image(pdf, scene()), f"{matrix} 50 50 cm /Picture Do").Rotate = rotation
    assert error(only_picture(pdf_bytes(pdf)), shown) == 0


def test_pdf_masks_forms_and_stamps():
    pdf = pikepdf.new()
    shape = scene().convert("L")
    masked = pdf_image(pdf, Image.new("RGB", shape.size), SMask=pdf_image(pdf, shape))
    resources = {"/XObject": {"/Picture": masked}}
    form = pdf.make_stream(DRAW.encode(), Subtype=pikepdf.Name.Form, BBox=[0, 0, 96, 64], Resources=resources)
    stamp = pikepdf.Dictionary(Subtype=pikepdf.Name.Stamp, Rect=[0, 0, 96, 64], AP={"/N": form})
    add_page(pdf, form, "/Picture Do").Annots = [stamp]
    errors = {member: error(picture, ImageOps.invert(shape)) for member, picture in pictures(pdf_bytes(pdf)).items()}
    assert errors == {"page 1/image 1": 0, "page 1/image 2": 0}


def test_a_damaged_pdf_picture_costs_only_itself():
    pdf = pikepdf.new()
    damaged = pdf_image(pdf, scene())
    damaged.write(b"rubbish", filter=pikepdf.Name.JPXDecode)
    add_page(pdf, damaged)
    add_page(pdf, pdf_image(pdf, scene()))
    assert (list(unread(pdf_bytes(pdf))), list(pictures(pdf_bytes(pdf)))) == (["page 1/image 1"], ["page 2/image 1"])


def test_pdfs_can_be_read_from_several_threads():
    data = animated([scene(seed).convert("1") for seed in range(5)], "PDF")
    with ThreadPoolExecutor(4) as pool:
        readings = set(pool.map(lambda _: tuple(each.hashes for each in pictures(data).values()), range(20)))
    assert [len(set(hashes)) for hashes in readings] == [5]


@pytest.mark.parametrize(
    ("format", "codec"),
    [("mp4", "h264"), ("matroska", "libvpx"), ("avi", "mpeg4"), ("mpegts", "h264"), ("flv", "flv"), ("asf", "wmv2")],
)
def test_video_gives_its_distinct_key_frames_with_their_time(format, codec):
    data = film(format, codec)
    found = pictures(data)
    assert (list(found), unread(data)) == (["0:00:01.000", "0:00:02.000", "0:00:03.000"], {})
    for seed, (member, picture) in enumerate(found.items(), 1):
        assert error(picture, scene(seed)) < 8
        assert np.array_equal(load(data, member, picture.frame).rgb, picture.rgb)


def test_video_from_a_turned_phone_is_upright():
    picture = load(film("mp4", "mpeg4", rotation=-90))
    assert picture.size == (64, 96)
    assert error(picture, scene(1).rotate(-90, expand=True)) < 8


def test_video_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    assert unread(b"\0\0\0\x20ftypisom") == {"": reasons.NEEDS_VIDEO}
