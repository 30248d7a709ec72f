import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import scaling, serving
from benchmarks.speed.picking import Picking
from benchmarks.tables import chosen_parts, show

parser = argparse.ArgumentParser(description="Whole-process times, each as a ratio within one run.")
parser.add_argument("--device", default="cpu")
arguments = chosen_parts(
    parser, ("master", "formats", "hidden", "films", "mezzanines", "extras", "peers", "scaling", "serving")
)
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    picking = Picking(folder, arguments.device)
    tables = {
        "master": picking.master(),
        "formats": picking.formats(),
        "hidden": picking.hidden(),
        "films": picking.films(),
        "mezzanines": picking.mezzanines(),
        "peers": picking.peers(),
        "extras": picking.extras(),
        "serving": serving.table(folder, arguments.device),
        "scaling": scaling.table(folder),
    }
    for part in arguments.parts:
        show(tables[part])
