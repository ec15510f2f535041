"""How `summary_tables` grows with the number of systems, on SQuAD 2.0 dev.

    python -m benchmarks.many_systems

The shipped runs are repeated, each in an order of its own, so that pairing has work to do.
"""

import time
from itertools import cycle

from qaviz.analysis.store import stored

from qaviz.analysis.runs import load_run
from qaviz.analysis.summary import summary_tables
from qaviz.figures.tables import TITLES


def main() -> None:
    shipped = [load_run(path) for path in stored("dev-v2.0").values()]
    for count in (2, 5, 15, 30, 60):
        runs = {
            str(n): run.sample(frac=1, random_state=n)
            for n, run in zip(range(count), cycle(shipped))
        }
        start = time.process_time()
        tables = summary_tables(runs)
        seconds, rows = time.process_time() - start, sum(len(tables[name]) for name in TITLES)
        print(f"{count} systems: {seconds:.2f} s of CPU, {rows} rows to read")


if __name__ == "__main__":
    main()
