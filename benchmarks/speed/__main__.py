"""python -m benchmarks.speed DEV_FILE [library] [commands] [browser] [scaling]"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import browser, commands, library, scaling
from qaviz.data.formats import read_examples

PARTS = {"library": library, "commands": commands, "browser": browser, "scaling": scaling}

dev, *chosen = sys.argv[1:]
examples = read_examples(dev)
print("| What | Seconds | Ratio |\n|---|--:|--:|")
for part in chosen or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(dev, Path(folder, "dev-v2.0.json"))
        PARTS[part].run(examples, Path(folder))
