"""Contact sheets: many frames on one page, each under its caption."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from heroframe.arrays import Picture

_CELL = (312, 186)
_CAPTION = 18
_GREY = (96, 96, 96)


def contact_sheet(cells: Sequence[tuple[str, Picture]], columns: int = 4) -> Image.Image:
    width, height = _CELL[0] + 4, _CELL[1] + _CAPTION
    sheet = Image.new("RGB", (columns * width, -(-len(cells) // columns) * height), _GREY)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for index, (caption, picture) in enumerate(cells):
        left, top = index % columns * width + 2, index // columns * height
        pen.text((left, top), caption, "yellow", font)
        sheet.paste(ImageOps.contain(Image.fromarray(picture), _CELL), (left, top + _CAPTION))
    return sheet
