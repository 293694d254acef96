"""Reading and preparing a 100 MB CSV, against pandas.read_csv alone. The target is a ratio of at most 3."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from lmc_dash.data.sources import load

TARGET = 3


def numeric(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(rows, 50)).round(6)).add_prefix("x")


def small_integers(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(rng.integers(256, size=(rows, 784))).add_prefix("pixel")


def mixed(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    """An identifier, dates, categories, quoted and accented text, and numbers with gaps."""
    table = pd.DataFrame(rng.normal(50, 20, (rows, 8)).round(3)).add_prefix("measure ")
    table = table.mask(rng.random(table.shape) < 0.02)
    table.insert(0, "customer", [f"C{number:08}" for number in rng.permutation(rows)])
    table["joined"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(3000, size=rows), "D")
    table["visits"] = rng.poisson(20, rows)
    table["city"] = rng.choice(["Zürich", "Portland, Oregon", "São Paulo", "Leeds", "?"], rows)
    for number in range(5):
        table[f"answer {number}"] = rng.choice(["never", "sometimes", "often", "always"], rows)
    return table


def write(make: Callable[[np.random.Generator, int], pd.DataFrame], path: Path, megabytes: float) -> None:
    rng = np.random.default_rng(0)
    rows = int(megabytes * 1e6 / len(make(rng, 1000).to_csv(index=False)) * 1000)
    make(rng, rows).assign(label=rng.choice(["no", "yes"], rows)).to_csv(path, index=False)


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    """Summed over all threads, so that neither other programs nor spare cores change the ratio."""
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    megabytes = parser.parse_args().megabytes
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for make in (numeric, small_integers, mixed):
            write(make, path, megabytes)
            times = [[cpu_seconds(read, path) for read in (pd.read_csv, load)] for _ in range(3)]
            theirs, ours = np.min(times, axis=0)
            ratios.append(ours / theirs)
            print(
                f"{make.__name__:15} {path.stat().st_size / 1e6:4.0f} MB   read_csv {theirs:.2f} s   "
                f"read and prepare {ours:.2f} s   ratio {ratios[-1]:.2f}"
            )
    if max(ratios) > TARGET:
        raise SystemExit(f"Missed the target of {TARGET}.")


if __name__ == "__main__":
    main()
