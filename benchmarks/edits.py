"""The edits that the copy benchmark applies. Each makes an RGB picture from `source`.

`host` is a photograph that is not in the catalog; edits that paste the source somewhere use it.
"""

import io
import math
from collections.abc import Callable
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

Edit = Callable[[Image.Image, Image.Image, Random], Image.Image]
LETTERS = "etaoinshrdlucmfwypvbgk"


def jpeg(image: Image.Image, quality: int) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.open(buffer).convert("RGB")


def scaled(image: Image.Image, x: float, y: float | None = None) -> Image.Image:
    size = max(8, round(image.width * x)), max(8, round(image.height * (y or x)))
    return image.resize(size, Image.Resampling.LANCZOS)


def window(image: Image.Image, area: float, rng: Random) -> Image.Image:
    """A window of that share of the area: the most detailed of three, as a person would crop."""
    aspect = rng.uniform(0.8, 1.25)
    w = min(image.width, round(image.width * math.sqrt(area * aspect)))
    h = min(image.height, round(image.height * math.sqrt(area / aspect)))
    corners = [(rng.randint(0, image.width - w), rng.randint(0, image.height - h)) for _ in range(3)]
    windows = [image.crop((x, y, x + w, y + h)) for x, y in corners]
    return max(windows, key=lambda crop: np.asarray(crop.convert("L")).std())


def words(rng: Random, count: int) -> str:
    return " ".join("".join(rng.choices(LETTERS, k=rng.randint(2, 8))) for _ in range(count))


def colour(rng: Random) -> tuple[int, int, int]:
    return rng.randrange(256), rng.randrange(256), rng.randrange(256)


def paste_anywhere(host: Image.Image, piece: Image.Image, mask: Image.Image | None, rng: Random) -> Image.Image:
    out = host.copy()
    corner = rng.randint(0, max(0, host.width - piece.width)), rng.randint(0, max(0, host.height - piece.height))
    out.paste(piece, corner, mask)
    return out


def projected(source: Image.Image, host: Image.Image, quad: np.ndarray) -> np.ndarray:
    """The host's pixels, with the source's corners drawn to those of the quadrilateral."""
    corners = np.float32([(0, 0), (source.width, 0), source.size, (0, source.height)])
    homography, out = cv2.getPerspectiveTransform(corners, quad), np.array(host)
    cv2.warpPerspective(np.asarray(source), homography, host.size, out, borderMode=cv2.BORDER_TRANSPARENT)
    return out


def recompress(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return jpeg(scaled(source, rng.uniform(0.4, 0.8)), rng.randint(8, 40))


def thumbnail(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return jpeg(scaled(source, rng.randint(80, 160) / max(source.size)), 70)


def recolour(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    out = ImageEnhance.Color(source).enhance(rng.choice([0, 0, 2.5]))
    gamma = rng.choice([rng.uniform(0.4, 0.7), rng.uniform(1.5, 2.4)])
    out = out.point(lambda value: round(255 * (value / 255) ** gamma))
    return ImageEnhance.Contrast(out).enhance(rng.uniform(0.5, 1.6))


def blur_noise(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    out = source.filter(ImageFilter.GaussianBlur(max(source.size) * rng.uniform(0.003, 0.008)))
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(5, 20), (out.height, out.width, 3))
    return Image.fromarray(np.clip(np.asarray(out) + noise, 0, 255).astype(np.uint8))


def mirror(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return ImageOps.mirror(window(source, rng.uniform(0.5, 0.95), rng))


def rotate(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    out = source.rotate(
        rng.uniform(10, 350), Image.Resampling.BICUBIC, expand=rng.random() < 0.5, fillcolor=colour(rng)
    )
    return scaled(out, rng.uniform(0.6, 1.0))


def stretch(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    factor = rng.uniform(0.5, 0.75)
    return scaled(window(source, rng.uniform(0.7, 1), rng), *rng.choice([(1, factor), (factor, 1)]))


def crop_half(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return scaled(window(source, rng.uniform(0.35, 0.6), rng), rng.uniform(0.7, 1.4))


def crop_small(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return scaled(window(source, rng.uniform(0.06, 0.2), rng), rng.uniform(0.9, 2.2))


def meme(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    out = ImageOps.expand(window(source, rng.uniform(0.6, 1), rng), (0, rng.randint(0, 90), 0, 0), "white")
    draw = ImageDraw.Draw(out)
    font = ImageFont.load_default(max(12, out.height // 8))
    for y in (0.02, 0.68, 0.83):
        draw.text((8, out.height * y), words(rng, 4).upper(), "white", font, stroke_width=2, stroke_fill="black")
    radius = min(out.size) * rng.uniform(0.12, 0.25)
    x, y = out.width * rng.uniform(0.2, 0.8), out.height * rng.uniform(0.3, 0.6)
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour(rng))
    return out


def screenshot(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    """The source inside a phone-sized page of text, icons and bars."""
    page = Image.new("RGB", (720, 1280), rng.choice(["white", "#15202b"]))
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(24)
    draw.rectangle((0, 0, 720, 90), colour(rng))
    for y in range(110, 1260, 38):
        draw.text((90, y), words(rng, rng.randint(3, 9)), "#808890", font)
        if rng.random() < 0.25:
            draw.ellipse((20, y, 70, y + 50), colour(rng))
    return paste_anywhere(page, scaled(source, rng.randint(260, 600) / max(source.size)), None, rng)


def inset(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    piece = scaled(source, rng.uniform(0.3, 0.55) * min(host.width / source.width, host.height / source.height))
    return paste_anywhere(host, piece, None, rng)


def splice(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    """An oval piece of the source, turned and feathered into another photograph."""
    piece = scaled(
        window(source, rng.uniform(0.12, 0.3), rng), rng.uniform(0.7, 1.1) * max(host.size) / max(source.size)
    )
    mask = Image.new("L", piece.size)
    ImageDraw.Draw(mask).ellipse((3, 3, piece.width - 3, piece.height - 3), 255)
    angle = rng.uniform(-25, 25)
    mask = mask.filter(ImageFilter.GaussianBlur(2)).rotate(angle, Image.Resampling.BILINEAR)
    return paste_anywhere(host, piece.rotate(angle, Image.Resampling.BICUBIC), mask, rng)


def recapture(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    """A print or a screen photographed at a slant, unevenly lit."""
    w, h = host.size
    spots = [(0.12, 0.12), (0.88, 0.12), (0.88, 0.88), (0.12, 0.88)]
    quad = np.float32([(w * (x + rng.uniform(-0.12, 0.12)), h * (y + rng.uniform(-0.12, 0.12))) for x, y in spots])
    out = projected(source, host, quad)
    light = np.linspace(rng.uniform(0.5, 0.9), rng.uniform(1.0, 1.4), w)[None, :, None]
    return Image.fromarray(np.clip(out * light, 0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.9))


def chain(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    out = rng.choice([mirror, rotate, stretch, crop_half])(source, host, rng)
    out = rng.choice([meme, screenshot, recapture])(out, host, rng)
    return jpeg(rng.choice([recolour, recompress])(out, host, rng), rng.randint(25, 60))


def crop_tiny(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return scaled(window(source, rng.uniform(0.02, 0.05), rng), rng.uniform(1, 3))


def inset_tiny(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    host = scaled(host, 1024 / max(host.size))
    return paste_anywhere(host, scaled(source, rng.randint(110, 200) / max(source.size)), None, rng)


def icon(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return jpeg(scaled(window(source, rng.uniform(0.6, 1), rng), rng.randint(56, 80) / max(source.size)), 70)


def negative(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return ImageOps.invert(window(source, rng.uniform(0.4, 0.9), rng))


def squeeze(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    factor = rng.uniform(0.3, 0.45)
    return scaled(window(source, rng.uniform(0.5, 0.9), rng), *rng.choice([(1, factor), (factor, 1)]))


def pixelate(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    crop = window(source, rng.uniform(0.6, 0.9), rng)
    return scaled(crop, rng.randint(40, 70) / max(crop.size)).resize(crop.size, Image.Resampling.NEAREST)


def blend(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    return Image.blend(host, window(source, rng.uniform(0.5, 1), rng).resize(host.size), rng.uniform(0.3, 0.5))


def photocopy(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    page = window(source, rng.uniform(0.5, 1), rng).convert("L").rotate(rng.uniform(-6, 6), fillcolor=255)
    return ImageEnhance.Contrast(page).enhance(rng.uniform(1.5, 3)).convert("1").convert("RGB")


def occlude(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    out = source.copy()
    for _ in range(22):
        out = paste_anywhere(out, window(host.resize(out.size), 0.07, rng), None, rng)
    return out


def slant(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    w, h = host.size
    far, inset_y = w * rng.uniform(0.4, 0.55), h * rng.uniform(0.2, 0.3)
    quad = np.float32([(0.1 * w, 0.03 * h), (far, inset_y), (far, h - inset_y), (0.1 * w, 0.97 * h)])
    return Image.fromarray(projected(source.filter(ImageFilter.GaussianBlur(0.8)), host, quad))


def branded(source: Image.Image, host: Image.Image, rng: Random) -> Image.Image:
    """The same banner and logo on every picture: what they share is not evidence of a copy."""
    out, fixed = ImageOps.fit(window(source, rng.uniform(0.6, 0.9), rng), (512, 384)), Random(0)
    draw = ImageDraw.Draw(out)
    draw.rectangle((0, 320, 512, 384), "#a01020")
    draw.text((10, 324), words(fixed, 4).upper(), "white", ImageFont.load_default(30))
    draw.text((10, 360), words(fixed, 9), "white", ImageFont.load_default(17))
    for _ in range(9):
        circle = fixed.randint(430, 490), fixed.randint(20, 70), fixed.randint(8, 20)
        draw.regular_polygon(circle, fixed.randint(3, 6), fixed.randrange(360), colour(fixed))
    return out


def named(*edits: Edit) -> dict[str, Edit]:
    return {edit.__name__: edit for edit in edits}


TIERS = {
    "common": named(
        recompress, thumbnail, recolour, blur_noise, mirror, rotate, stretch, crop_half,
        crop_small, meme, screenshot, inset, splice, recapture, chain,
    ),
    "hard": named(crop_tiny, inset_tiny, icon, negative, squeeze, pixelate, blend, photocopy, occlude, slant),
    "branded": named(branded),
}  # fmt: skip
