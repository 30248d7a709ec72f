"""What heroframe refuses. Each limit lies above real use."""

MAX_COUNT = 200
MAX_SKIPS = 100
MAX_DURATION_SECONDS = 12 * 3600
MAX_FRAME_PIXELS = 8192 * 8192
MAX_STILLS = 256
MAX_REQUEST_BYTES = 64 << 20
