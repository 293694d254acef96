"""The command `publish`."""

from argparse import Namespace

from tqdm import tqdm

from lmc_dash import publishing
from lmc_dash.errors import InputError


def publish(options: Namespace) -> None:
    over = options.over or []
    if options.values and not over:
        raise InputError("--values needs an --over before it, to say what they are values of.")
    grid = {name: " ".join(options.values.get(place, ())) or None for place, name in enumerate(over)}
    if "dataset" in over:  # a file's name may have spaces or commas
        grid["dataset"] = options.values.get(over.index("dataset"))
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar:
        site = publishing.publish(
            options.folder, grid, options.lessons, options.data, lambda share: bar.update(share - bar.n)
        )
    print(f"Wrote {site.pages:,} pages, {site.size / 1e6:.0f} MB. Open {options.folder / 'index.html'}.")
    if site.tables:
        print(f"The site shows your own data: {', '.join(site.tables)}.")
    if site.left_out:
        print(
            f"Not published, since neither a lesson nor the grid names them: {', '.join(site.left_out)}. "
            f"To add one: --over dataset --values credit {site.left_out[0]}"
        )
