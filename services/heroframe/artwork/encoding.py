"""Pictures as image files."""

import io

from PIL import Image

from heroframe.arrays import Picture


def encode_jpeg(picture: Picture) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=92)
    return file.getvalue()
