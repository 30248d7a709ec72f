"""From a video's own colours to sRGB."""

from functools import cache

import cv2
import numpy as np
from av.video.frame import VideoFrame

from heroframe.arrays import Array, Picture

_LINEAR, _SRGB, _PQ, _HLG, _UNSPECIFIED = 8, 13, 16, 18, 2
_BT709, _BT601, _BT2020 = 1, 5, 9
# The matrix tags that the scaler knows, and its number for each.
_MATRICES = {1: _BT709, 4: 4, 5: _BT601, 6: _BT601, 7: 7, 9: _BT2020, 10: _BT2020}
_BT2020_TO_709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_P3_TO_709 = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
# By the tag for primaries. HDR without one is BT.2020.
_WIDE_TO_709 = {9: _BT2020_TO_709, 11: _P3_TO_709, 12: _P3_TO_709}
_BT2020_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
# By the tag for the transfer. Any other SDR is video, for a display of BT.1886.
_GAMMAS, _VIDEO_GAMMA = {4: 2.2, 5: 2.8, 17: 2.6}, 2.4
_HLG_NITS, _HLG_GAMMA = 1000, 1.2
_WHITE_NITS = 203
# Light below this share of white is kept as it is; the rest is rolled off.
_KNEE = 0.5
_TOP = 65535
_STRIP_PIXELS = 1 << 15


def is_hdr(frame: VideoFrame) -> bool:
    return frame.color_trc in (_PQ, _HLG)


def is_plain(frame: VideoFrame) -> bool:
    """Whether its RGB can be shown as sRGB, as it is."""
    return not (is_hdr(frame) or _holds_light(frame) or frame.color_primaries in _WIDE_TO_709)


def _holds_light(frame: VideoFrame) -> bool:
    """Only floats do. In a DPX, "linear" is the trade's word for video that is not logarithmic."""
    return frame.color_trc == _LINEAR and frame.format.name.endswith(("f16le", "f32le"))


def matrix_of(frame: VideoFrame) -> int:
    """The tagged matrix, or what players assume without one."""
    if frame.colorspace in _MATRICES:
        return _MATRICES[frame.colorspace]
    if is_hdr(frame):
        return _BT2020
    high_definition = frame.width >= 1280 or frame.height > 576
    return _BT709 if high_definition and not frame.format.name.startswith("yuvj") else _BT601


def drop_reserved_tags(frame: VideoFrame) -> None:
    """The scaler refuses tag values that it does not know; and these are the only ones that matter here."""
    if is_plain(frame) or not (_holds_light(frame) or frame.color_trc in (_SRGB, _PQ, _HLG, *_GAMMAS)):
        frame.color_trc = _UNSPECIFIED
    if frame.color_primaries not in (_BT709, *_WIDE_TO_709):
        frame.color_primaries = _UNSPECIFIED
    if frame.colorspace not in _MATRICES and not frame.format.is_rgb:
        frame.colorspace = _UNSPECIFIED


def to_srgb(signal: Array, transfer: int, primaries: int) -> Picture:
    """From 16-bit RGB that is not plain. SDR's greys stay as they are."""
    hdr, picture = transfer in (_PQ, _HLG), np.empty(signal.shape, np.uint8)
    to_709 = _WIDE_TO_709.get(primaries, _BT2020_TO_709 if hdr and primaries != _BT709 else np.eye(3))
    codes = _code_table(_SRGB if hdr or transfer == _LINEAR else transfer)
    # A few rows at a time, which stay in the processor's cache.
    rows = max(_STRIP_PIXELS // signal.shape[1], 1)
    for top in range(0, len(signal), rows):
        light: Array = cv2.LUT(signal[top : top + rows], _light_table(transfer))
        light = cv2.transform(_hlg_displayed(light) if transfer == _HLG else light, to_709)
        gain = cv2.merge([_roll_off(light)] * 3) if hdr else np.ones_like(light)
        picture[top : top + rows] = cv2.LUT(cv2.multiply(light, gain, scale=_TOP, dtype=cv2.CV_16U), codes)
    return picture


def on_white(picture: Array, alpha: Array, *, premultiplied: bool = False) -> Picture:
    """What transparency hides is never shown."""
    cover = cv2.merge([alpha] * 3)
    return cv2.add(picture if premultiplied else cv2.multiply(picture, cover, scale=1 / 255), cv2.bitwise_not(cover))  # type: ignore[return-value]


def _hlg_displayed(scene: Array) -> Array:
    """BT.2100 applies the system gamma to luminance, so that it changes no colour's saturation."""
    gain = cv2.pow(cv2.transform(scene, _BT2020_LUMINANCE), _HLG_GAMMA - 1)
    return cv2.multiply(scene, cv2.merge([gain] * 3), scale=_HLG_NITS / _WHITE_NITS)


def _roll_off(light: Array) -> Array:
    """Each pixel's gain, under which mid-tones keep their level and highlights their hue."""
    red, green, blue = cv2.split(light)
    peak = np.maximum(np.maximum(red, green), np.maximum(blue, _KNEE))
    # The knee's curve, k + (1 - k) e / (1 + e) for an excess e of (peak - k) / (1 - k), over the peak.
    return (1 - (1 - _KNEE) ** 2 / (peak + (1 - 2 * _KNEE))) / peak


@cache
def _light_table(transfer: int) -> Array:
    """Each 16-bit code's light, where 1 is reference white (ITU-R BT.2100 and BT.2408), or HLG's brightest scene."""
    code = np.linspace(0, 1, _TOP + 1)
    if transfer == _PQ:
        power = code ** (32 / 2523)
        light = (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)
        light *= 10_000 / _WHITE_NITS
    elif transfer == _HLG:
        light = np.where(code < 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    elif transfer == _SRGB:
        light = np.where(code < 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)
    else:
        light = code if transfer == _LINEAR else code ** _GAMMAS.get(transfer, _VIDEO_GAMMA)
    table: Array = light.astype(np.float32)
    return table


@cache
def _code_table(transfer: int) -> Array:
    """The 8-bit code of each 16-bit level of light."""
    code = np.linspace(0, 1, _TOP + 1)
    table: Array = np.rint(np.interp(code, _light_table(transfer), code) * 255).astype(np.uint8)
    return table
