"""Time and peak memory to read a long, wide training table, against the size of its file.

    python -m benchmarks.long_table FOLDER [KIND ...]

Each kind of table runs at a tenth of its rows too. The peak is that of a process that has also
loaded PyTorch, as `explain` has. Files are written into FOLDER, unless they are there already.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

ROWS = 1_000_000
COLUMNS = 200
PIECE = 50_000  # rows
WORDS = np.array(["north", "south", "east", "west", "none"])
READ = """
import resource, sys, time
from explainers import read_data
start = time.perf_counter()
read_data(sys.argv[1], target="y")
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
"""


def mixed(position, rng):
    """Measurements with gaps, counts, flags and words, in turn."""
    match position % 4:
        case 0:
            return pa.array(rng.normal(50, 10, PIECE).round(2), mask=rng.random(PIECE) < 0.1)
        case 1:
            return rng.poisson(20, PIECE)
        case 2:
            return rng.integers(2, size=PIECE)
    return rng.choice(WORDS, PIECE)


KINDS = {
    "mixed": mixed,
    "measurements": lambda position, rng: rng.normal(size=PIECE).round(4),
    "digits": lambda position, rng: rng.integers(10, size=PIECE),
}


def write(path, kind, rows):
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, PIECE):
            columns = {f"x{position}": KINDS[kind](position, rng) for position in range(COLUMNS - 1)}
            piece = pa.table(columns | {"y": rng.integers(2, size=PIECE)})
            options = pyarrow.csv.WriteOptions(include_header=start == 0, quoting_style="none")
            pyarrow.csv.write_csv(piece, file, options)


if __name__ == "__main__":
    folder, *kinds = sys.argv[1:]
    print("| Columns | Rows | File | Seconds | Peak | Peak over file |")
    for kind in kinds or KINDS:
        for rows in [ROWS // 10, ROWS]:
            path = Path(folder) / f"{kind}-{rows}.csv"
            if not path.exists():
                write(path, kind, rows)
            printed = subprocess.check_output([sys.executable, "-c", READ, path])
            seconds, peak = map(float, printed.split())
            size = path.stat().st_size
            cells = [f"{size / 1e6:.0f} MB", f"{seconds:.0f}", f"{peak / 1e6:.0f} MB"]
            print(f"| {kind} | {rows:,} | {' | '.join(cells)} | {peak / size:.1f} |", flush=True)
