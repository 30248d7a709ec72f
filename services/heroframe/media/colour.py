"""From a video's own colours to sRGB."""

from functools import cache

import cv2
import numpy as np
from av.video.frame import VideoFrame

from heroframe.arrays import Array, Picture

_PQ, _HLG, _UNSPECIFIED = 16, 18, 2
_BT709, _BT601, _BT2020 = 1, 5, 9
# The matrix tags that the scaler knows, and its number for each.
_MATRICES = {1: _BT709, 4: 4, 5: _BT601, 6: _BT601, 7: 7, 9: _BT2020, 10: _BT2020}
_BT2020_TO_709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_P3_TO_709 = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
# By the tag for primaries. HDR without one is BT.2020.
_TO_709 = {1: np.eye(3), 11: _P3_TO_709, 12: _P3_TO_709}
_WHITE_NITS = 203
# Light below this share of white is kept as it is; the rest is rolled off.
_KNEE = 0.5
_TOP = 65535
_STRIP_PIXELS = 1 << 15


def is_hdr(frame: VideoFrame) -> bool:
    return frame.color_trc in (_PQ, _HLG)


def matrix_of(frame: VideoFrame) -> int:
    """The tagged matrix, or what players assume without one."""
    if frame.colorspace in _MATRICES:
        return _MATRICES[frame.colorspace]
    if is_hdr(frame):
        return _BT2020
    high_definition = frame.width >= 1280 or frame.height > 576
    return _BT709 if high_definition and not frame.format.name.startswith("yuvj") else _BT601


def drop_reserved_tags(frame: VideoFrame) -> None:
    """The scaler refuses tag values that it does not know; only HDR's matter here."""
    if not is_hdr(frame):
        frame.color_trc = frame.color_primaries = _UNSPECIFIED
    if frame.colorspace not in _MATRICES and not frame.format.is_rgb:
        frame.colorspace = _UNSPECIFIED


def tone_map(signal: Array, transfer: int, primaries: int) -> Picture:
    """16-bit PQ or HLG, to sRGB: mid-tones keep their level and highlights their hue."""
    picture, to_709 = np.empty(signal.shape, np.uint8), _TO_709.get(primaries, _BT2020_TO_709)
    # A few rows at a time, which stay in the processor's cache.
    rows = max(_STRIP_PIXELS // signal.shape[1], 1)
    for top in range(0, len(signal), rows):
        light: Array = cv2.transform(cv2.LUT(signal[top : top + rows], _light_table(transfer)), to_709)
        red, green, blue = cv2.split(light)
        peak = np.maximum(np.maximum(red, green), np.maximum(blue, _KNEE))
        # The knee's curve, k + (1 - k) e / (1 + e) for an excess e of (peak - k) / (1 - k), over the peak.
        gain = (1 - (1 - _KNEE) ** 2 / (peak + (1 - 2 * _KNEE))) / peak
        levels = cv2.multiply(light, cv2.merge([gain] * 3), scale=_TOP, dtype=cv2.CV_16U)
        picture[top : top + rows] = cv2.LUT(levels, _srgb_table())
    return picture


@cache
def _light_table(transfer: int) -> Array:
    """Each 16-bit code's light, where 1 is reference white (ITU-R BT.2100 and BT.2408)."""
    code = np.linspace(0, 1, 1 << 16)
    if transfer == _PQ:
        power = code ** (32 / 2523)
        nits = 10_000 * (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)
    else:
        scene = np.where(code < 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    table: Array = (nits / _WHITE_NITS).astype(np.float32)
    return table


@cache
def _srgb_table() -> Array:
    light = np.linspace(0, 1, _TOP + 1)
    code = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    table: Array = np.rint(code * 255).astype(np.uint8)
    return table
