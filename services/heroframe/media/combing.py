"""Combing in one frame. FFmpeg's `idet` needs a run of frames, and `fieldmatch` misses a face that moves a pixel."""

import cv2
import numpy as np
from av.video.frame import VideoFrame

from heroframe.arrays import Array

# Television is interlaced up to this height.
_MOST_LINES = 1152
_BLOCK = 16
_WINDOW = np.hanning(11)[1:-1] / np.hanning(11).sum()
_ANGLES = np.pi * np.arange(-4, 5)
# Real detail is weaker the finer it is, and combing is all at the finest.
# So it is compared with detail at this share of its frequency.
_COARSER, _TIMES_STRONGER, _NOISE = 0.55, 1.5, 0.5


def is_combed(raw: VideoFrame) -> bool:
    """Whether, in two blocks or more, the lines alternate much more than they vary in any other way."""
    if not _BLOCK <= raw.height <= _MOST_LINES or raw.width < _BLOCK:
        return False
    # At half the width, a dither's chequers cancel out.
    grey = cv2.resize(raw.to_ndarray(format="gray"), (raw.width // 2, raw.height), interpolation=cv2.INTER_AREA)

    def strength(wave: Array) -> Array:
        kernel = _WINDOW * (wave - _WINDOW @ wave)
        response = np.abs(cv2.filter2D(grey, cv2.CV_32F, kernel[:, None]))
        return cv2.resize(response, (raw.width // _BLOCK, raw.height // _BLOCK), interpolation=cv2.INTER_AREA)

    coarser = np.hypot(strength(np.cos(_COARSER * _ANGLES)), strength(np.sin(_COARSER * _ANGLES)))
    return bool((strength(np.cos(_ANGLES)) > _TIMES_STRONGER * (coarser + _NOISE)).sum() >= 2)
