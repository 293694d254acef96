"""The progress bar of a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from lmc_dash.jobs import Progress, in_words


@contextmanager
def progress_bar(runs: int) -> Iterator[Callable[[Progress], None]]:
    """It moves with the rounds, so it also moves during one long run."""
    with tqdm(
        total=1, bar_format="{percentage:3.0f}%|{bar}| {desc}", disable=None, leave=False, miniters=0
    ) as bar:

        def report(progress: Progress) -> None:
            left = f", {in_words(progress.seconds_left)} left" if progress.seconds_left else ""
            bar.set_description_str(f"{sum(progress.done):,} of {runs:,} runs{left}", refresh=False)
            bar.update(progress.fraction - bar.n)

        yield report
