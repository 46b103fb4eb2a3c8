"""Remake the sample from the openly licensed pictures in scikit-image's wheel: `python resources/sample/make.py`."""

import shutil
from pathlib import Path

import skimage.data
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

HERE = Path(__file__).parent
SMOOTH = Image.Resampling.BICUBIC


def original(name: str) -> Image.Image:
    return Image.open(Path(skimage.data.__file__).with_name(name)).convert("RGB")


def scaled(picture: Image.Image, factor: float) -> Image.Image:
    return ImageOps.scale(picture, factor, Image.Resampling.LANCZOS)


def soft_disc(size: tuple[int, int], feather: int) -> Image.Image:
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).ellipse((2 * feather, 2 * feather, size[0] - 2 * feather, size[1] - 2 * feather), 255)
    return mask.filter(ImageFilter.GaussianBlur(feather))


def tinted(picture: Image.Image, dark: str, light: str) -> Image.Image:
    return ImageOps.colorize(picture.convert("L"), dark, light)


def meme(picture: Image.Image, top: str, bottom: str) -> Image.Image:
    out = picture.copy()
    draw, font = ImageDraw.Draw(out), ImageFont.load_default(out.height // 9)
    for text, y, anchor in ((top, 10, "ma"), (bottom, out.height - 10, "md")):
        draw.text((out.width / 2, y), text, "black", font, anchor, stroke_width=4)
        draw.text((out.width / 2, y), text, "white", font, anchor, stroke_width=1)
    return out


def screenshot(picture: Image.Image) -> Image.Image:
    page = Image.new("RGB", (480, 760), "white")
    draw, heading, body = ImageDraw.Draw(page), ImageFont.load_default(26), ImageFont.load_default(17)
    draw.rectangle((0, 0, 480, 64), "#17324d")
    draw.text((24, 18), "Spaceflight", "white", heading)
    draw.text((24, 84), "The first woman to pilot\nthe space shuttle", "#111111", heading)
    page.paste(ImageOps.fit(picture, (432, 380), centering=(0.5, 0.2)), (24, 166))
    text = "Eileen Collins was selected as an astronaut\nin the early nineties and first piloted the\nshuttle in 1995."
    draw.text((24, 566), text, "#444444", body, spacing=8)
    for place, label in enumerate(("Like", "Reply", "Share")):
        draw.rounded_rectangle((24 + 148 * place, 680, 160 + 148 * place, 724), 22, "#e8eef5")
        draw.text((92 + 148 * place, 702), label, "#17324d", body, "mm")
    return page


def turned_print(picture: Image.Image) -> Image.Image:
    """The picture as a bordered print, lying askew on a dark table."""
    card = ImageOps.expand(scaled(picture, 0.72), 14, "#f7f4ec").convert("RGBA").rotate(24, SMOOTH, expand=True)
    table = tinted(Image.linear_gradient("L").resize((720, 580)), "#39505c", "#1b262d")
    table.paste(card, ((table.width - card.width) // 2, (table.height - card.height) // 2), card)
    return table


def pasted(host: Image.Image, piece: Image.Image, corner: tuple[int, int]) -> Image.Image:
    out = host.copy()
    out.paste(piece, corner, soft_disc(piece.size, feather=4))
    return out


def pictures() -> dict[str, Image.Image]:
    astronaut, cat, coffee = original("astronaut.png"), original("chelsea.png"), original("coffee.png")
    rocket, tissue = original("rocket.jpg"), original("ihc.png")
    galaxies = scaled(original("hubble_deep_field.jpg"), 0.72)
    return {
        "queries/astronaut.jpg": astronaut,
        "queries/cat.jpg": scaled(cat, 0.9),
        "queries/coffee.jpg": coffee,
        "queries/retina.jpg": scaled(original("retina.jpg"), 0.36),
        "archive/bricks.jpg": original("brick.png"),
        "archive/cameraman.jpg": original("camera.png"),
        "archive/cat.jpg": cat,
        "archive/coins.jpg": original("coins.png"),
        "archive/galaxies.jpg": galaxies,
        "archive/gravel.jpg": original("gravel.png").crop((0, 0, 480, 320)),
        "archive/rocket.jpg": rocket,
        "captures/astronaut-crop.jpg": scaled(tinted(astronaut.crop((70, 20, 400, 300)), "#24160a", "#fff0d4"), 1.5),
        "captures/astronaut-mirror.jpg": scaled(ImageOps.mirror(astronaut.crop((10, 0, 500, 440))), 1.15),
        "captures/astronaut-screenshot.jpg": screenshot(astronaut),
        "captures/astronaut-splice.jpg": pasted(
            galaxies.crop((40, 60, 720, 560)), astronaut.crop((50, 0, 410, 400)), (270, 50)
        ),
        "captures/astronaut-turned.jpg": turned_print(astronaut),
        "captures/cat-meme.jpg": meme(scaled(cat, 1.3), "I HAVE SEEN THIS", "PICTURE BEFORE"),
        "captures/coffee-filter.jpg": ImageEnhance.Color(coffee.crop((110, 0, 510, 400))).enhance(0.35),
        "captures/rocket-crop.jpg": scaled(ImageEnhance.Brightness(rocket.crop((130, 60, 560, 427))).enhance(1.3), 1.2),
        "captures/tissue-clone.jpg": pasted(tissue, tissue.crop((30, 30, 210, 210)), (300, 290)),
    }


if __name__ == "__main__":
    for name, picture in pictures().items():
        (HERE / name).parent.mkdir(exist_ok=True)
        picture.save(HERE / name, quality=85, optimize=True)
    for name in ("archive/coffee.jpg", "captures/coffee-download.jpg"):
        shutil.copyfile(HERE / "queries/coffee.jpg", HERE / name)
