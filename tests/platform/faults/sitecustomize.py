"""On a platform's PYTHONPATH, makes the decoder misbehave on movies whose last bytes ask for it."""

import sys

if "spawn_main" in " ".join(sys.orig_argv):
    import ctypes
    import os
    import signal
    import time

    from heroframe.media import probe

    real_stream = probe._main_stream

    def misbehave(container):
        file, position = container._file, container.position
        file.seek(container.size - 5)
        fault = file.read(5)
        file.seek(position)
        if fault == b"crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == b"hangs":
            ctypes.PyDLL(None).sleep(600)  # It keeps the interpreter's lock, as the worst hang does.
        for _ in range({b"brief": 8, b"slow.": 45, b"never": 3000}.get(fault, 0)):
            time.sleep(0.2)
            file.read(0)
        return real_stream(container)

    probe._main_stream = misbehave
