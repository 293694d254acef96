"""Serve the dashboard: the same as `lmc-dash serve`."""

import sys

from lmc_dash.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
