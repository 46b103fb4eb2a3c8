"""Pictures whose right answers are known, because they are made here. All are RGB arrays, and all are seeded."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageDraw, ImageFont

SIZE = (480, 360)
LETTERS = list("etaoinshrdlucmfwypvbgk")


@cache
def real(name):
    """One of scikit-image's photographs."""
    return np.asarray(Image.open(Path(skimage.data.__file__).with_name(name)).convert("RGB"))


def grain(random, size, coarseness):
    """Smooth noise of about unit strength."""
    cells = random.standard_normal((size[1] // coarseness + 2, size[0] // coarseness + 2), np.float32)
    return cv2.resize(cells, size, interpolation=cv2.INTER_CUBIC)


@cache
def photograph(seed, size=SIZE):
    """Things of every size that hide each other, with shading and texture. Two seeds have nothing in common."""
    random = np.random.default_rng(seed)
    rgb = cv2.resize(random.integers(60, 200, (4, 5, 3), np.uint8), size, interpolation=cv2.INTER_CUBIC)
    for radius in np.sort(5 / random.uniform(0.01, 1, size[0] * size[1] // 300) ** 0.55)[::-1]:
        corners = random.integers(0, size) + random.normal(0, radius, (5, 2))
        colour = random.integers(40, 200) + random.integers(-30, 31, 3)
        cv2.fillConvexPoly(rgb, cv2.convexHull(corners.astype(np.int32)), colour.tolist(), cv2.LINE_AA)
    light = sum(strength * grain(random, size, coarseness) for coarseness, strength in ((3, 6), (7, 9), (24, 14)))
    return as_pixels(cv2.GaussianBlur(rgb, (0, 0), 0.8) + light[..., None])


def as_pixels(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def size_of(rgb):
    return rgb.shape[1::-1]


def plain(colour, size=SIZE):
    return np.asarray(Image.new("RGB", size, colour))


def jpeg(rgb, quality=88):
    return cv2.imencode(".jpg", np.ascontiguousarray(rgb[..., ::-1]), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def resized(rgb, size):
    return np.asarray(Image.fromarray(rgb).resize(size, Image.Resampling.LANCZOS))


def cropped(rgb, box):
    x, y, width, height = box
    return rgb[y : y + height, x : x + width]


def pasted(host, piece, box):
    out = host.copy()
    cropped(out, box)[:] = resized(piece, box[2:])
    return out


def spliced(host, donor, source, target, radius=70):
    """The host with a feathered disc of the donor, moved from one centre to another."""
    moved = np.roll(donor, np.subtract(target, source), (1, 0))[: host.shape[0], : host.shape[1]]
    disc = cv2.circle(np.zeros(host.shape[:2], np.float32), target, radius, 1, cv2.FILLED)
    disc = cv2.GaussianBlur(disc, (0, 0), 2)[..., None]
    return as_pixels(disc * moved + (1 - disc) * host)


def words(random, count):
    return " ".join("".join(random.choice(LETTERS, random.integers(2, 9))) for _ in range(count))


@cache
def font(size):
    return ImageFont.load_default(size)


def _sheet(rgb):
    image = Image.fromarray(rgb)
    return image, ImageDraw.Draw(image)


def text_page(seed, size=(480, 640)):
    random, (image, pen) = np.random.default_rng(seed), _sheet(plain("white", size))
    pen.text((36, 24), "Minutes of the Harbour Board", "black", font(26))
    pen.line((36, 64, size[0] - 36, 64), "black", 2)
    for y in range(84, size[1] - 40, 24):
        pen.text((36, y), words(random, 30)[: size[0] // 9], "black", font(16))
    return np.asarray(image)


def receipt(seed):
    """Only the amounts differ from seed to seed."""
    random, (image, pen) = np.random.default_rng(seed), _sheet(plain("#f6f4ee", (320, 480)))
    pen.text((160, 20), "CORNER GROCER", "black", font(28), "ma")
    pen.text((160, 58), "14 Market Street, open every day", "black", font(15), "ma")
    for row, item in enumerate(("Bread", "Milk", "Apples", "Coffee", "Rice", "Soap", "Tax", "TOTAL", "Cash", "Change")):
        pen.text((24, 108 + 30 * row), item, "black", font(19))
        pen.text((296, 108 + 30 * row), f"{random.uniform(1, 99):.2f}", "black", font(19), "ra")
    pen.text((160, 432), "Thank you for shopping with us", "black", font(17), "ma")
    return np.asarray(image)


def chart(seed):
    """Only the heights of the bars differ from seed to seed."""
    random, (image, pen) = np.random.default_rng(seed), _sheet(plain("white"))
    pen.text((240, 12), "Rainfall by month, in millimetres", "black", font(20), "ma")
    for level in range(6):
        pen.line((56, 310 - 50 * level, 460, 310 - 50 * level), "#cccccc")
        pen.text((48, 310 - 50 * level), str(20 * level), "black", font(14), "rm")
    for column, month in enumerate(("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug")):
        pen.rectangle((70 + 49 * column, random.integers(70, 290), 102 + 49 * column, 310), "#3465a4")
        pen.text((86 + 49 * column, 318), month, "black", font(14), "ma")
    pen.line((56, 50, 56, 310, 460, 310), "black", 2)
    return np.asarray(image)


def horizon(seed):
    """A clear sky over rough ground, parted at the same height for every seed."""
    random = np.random.default_rng(seed)
    rgb = np.linspace((70, 120, 210), (190, 215, 240), SIZE[1])[:, None].repeat(SIZE[0], axis=1)
    rgb[200:] = (90, 110, 50) + (6 * grain(random, SIZE, 2) + 5 * grain(random, SIZE, 9))[200:, :, None]
    return as_pixels(rgb + random.normal(0, 1.5, rgb.shape))


def lattice(seed):
    """The same wire mesh before a ground of its own."""
    rgb = as_pixels(150 + 12 * grain(np.random.default_rng(seed), SIZE, 30)[..., None] + np.zeros(3))
    rows, columns = np.indices(SIZE[::-1]) + 5 * seed
    rgb[(rows % 18 < 4) | (columns % 18 < 4)] = 50
    return cv2.GaussianBlur(rgb, (0, 0), 0.8)


def logo():
    random, (image, pen) = np.random.default_rng(0), _sheet(plain("white", (240, 240)))
    for _ in range(14):
        circle = (*random.integers(45, 195, 2).tolist(), int(random.integers(15, 42)))
        colour = tuple(random.integers(0, 220, 3).tolist())
        pen.regular_polygon(circle, int(random.integers(3, 6)), int(random.integers(360)), colour)
    pen.text((120, 234), "CHANNEL 47", "black", font(34), "md")
    return np.asarray(image)


def with_logo(rgb):
    return pasted(rgb, logo(), (rgb.shape[1] - 120, 10, 110, 110))


def with_banner(rgb):
    image, pen = _sheet(rgb)
    pen.rectangle((0, image.height - 64, *image.size), "#a01020")
    pen.text((10, image.height - 62), "BREAKING NEWS AT SEVEN", "white", font(32))
    pen.text((10, image.height - 24), "Markets, weather and sport from around the world", "white", font(17))
    return np.asarray(image)


def captioned(rgb, seed):
    random, (image, pen) = np.random.default_rng(seed), _sheet(rgb)
    for y in (0.02, 0.84):
        text = words(random, 3).upper()
        pen.text((8, y * image.height), text, "white", font(image.height // 9), stroke_width=2, stroke_fill="black")
    return np.asarray(image)


def variant(rgb, seed):
    """An everyday copy: trimmed, resized, toned and perhaps mirrored."""
    random, size = np.random.default_rng(seed), np.array(size_of(rgb))
    kept = (size * random.uniform(0.75, 0.98, 2)).astype(int)
    out = resized(cropped(rgb, (*random.integers(0, size - kept), *kept)), tuple(kept * random.integers(6, 11) // 10))
    return as_pixels(255 * (out[:, :: random.choice((1, 1, -1))] / 255) ** random.uniform(0.7, 1.4))


def shot(position=(0, 0, 0), turn=(0, 0, 0)):
    """Boards that stand before a wall, seen by a pinhole camera at that place, turned by those degrees."""
    lens = np.array([[500, 0, SIZE[0] / 2], [0, 500, SIZE[1] / 2], [0, 0, 1]])
    rotation = cv2.Rodrigues(np.radians(turn).astype(float))[0]
    view = np.zeros((*SIZE[::-1], 3), np.uint8)
    # Far to near: a surface's size in pixels, its top left corner in metres, and the step to the next pixel of a row.
    for seed, (size, corner, step) in enumerate(
        (
            ((760, 560), (-7.5, -5.6, 9.0), (0.02, 0, 0.002)),
            ((170, 230), (-2.9, -1.7, 6.5), (0.012, 0, -0.004)),
            ((170, 200), (0.4, -1.5, 4.6), (0.009, 0, 0.004)),
            ((190, 140), (-0.8, 0.1, 3.2), (0.0065, 0, 0.001)),
        )
    ):
        plane = np.column_stack([step, (0, step[0], 0), np.subtract(corner, position)])
        cv2.warpPerspective(
            photograph(900 + seed, size), lens @ rotation @ plane, SIZE, view, borderMode=cv2.BORDER_TRANSPARENT
        )
    return view
