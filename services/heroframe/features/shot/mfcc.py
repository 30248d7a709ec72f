"""Mel-frequency cepstral coefficients over 32 ms windows that half overlap, with both deltas."""

import numpy as np

from heroframe.arrays import Array
from heroframe.media.clips import SAMPLE_RATE


def describe(sound: Array) -> Array:
    """The mean, then the deviation, of 13 coefficients and of their first and second deltas."""
    import kaldi_native_fbank as kaldi

    options = kaldi.MfccOptions()
    windows = options.frame_opts
    windows.samp_freq, windows.frame_length_ms, windows.frame_shift_ms, windows.dither = SAMPLE_RATE, 32, 16, 0
    analyser = kaldi.OnlineMfcc(options)
    # A shot with little or no sound is padded with silence to a few windows.
    analyser.accept_waveform(SAMPLE_RATE, (np.pad(sound, (0, max(SAMPLE_RATE // 10 - len(sound), 0))) * 32768).tolist())
    analyser.input_finished()
    cepstra = np.array([analyser.get_frame(index) for index in range(analyser.num_frames_ready)])
    deltas = np.gradient(cepstra, axis=0)
    rows = np.hstack([cepstra, deltas, np.gradient(deltas, axis=0)])
    return np.concatenate([rows.mean(axis=0), rows.std(axis=0)])
