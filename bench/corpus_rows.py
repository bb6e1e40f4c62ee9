"""The time and memory that reading a table takes, with few rows and with many. No key is tried."""

import argparse
import csv
import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

_READ = """
import pathlib, re, sys, time
from wmcore.text.documents import Document, Fields, read_path
rows = sum(isinstance(row, Document) for row in read_path(pathlib.Path(sys.argv[1]), Fields("body", "n")))
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print(f"{rows:,} | {time.process_time():.1f} | {int(peak) / 1e3:.0f}")
"""


def _rows(count: int) -> Iterator[dict[str, object]]:
    return (
        {"n": n, "body": f"Boat {n} left the harbour, and came back on the next tide. " * 3}
        for n in range(count)
    )


def _write(path: Path, count: int) -> None:
    rows = _rows(count)
    if path.suffix == ".parquet":
        import pyarrow
        from pyarrow import parquet

        with parquet.ParquetWriter(path, pyarrow.Table.from_pylist(list(_rows(1))).schema) as writer:
            while group := list(islice(rows, 100_000)):
                writer.write_table(pyarrow.Table.from_pylist(group))
        return
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w", newline="") as file:
        if path.suffix == ".csv":
            table = csv.DictWriter(file, ["n", "body"])
            table.writeheader()
            table.writerows(rows)
        elif path.suffix == ".json":
            file.writelines(("," if row["n"] else "[") + json.dumps(row) for row in rows)
            file.write("]")
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    most = parser.parse_args().rows
    print("| file | rows | processor seconds | peak memory, MB |\n|---|---|---|---|")
    for name in ("rows.jsonl.gz", "rows.json", "rows.csv", "rows.parquet"):
        for count in (most // 100, most):
            with tempfile.TemporaryDirectory() as folder:
                _write(path := Path(folder, name), count)
                figures = subprocess.check_output([sys.executable, "-c", _READ, path], text=True)
            print(f"| {name} | {figures.strip()} |", flush=True)


if __name__ == "__main__":
    main()
