"""The command line. This module only parses; the commands load what they need when they are run."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from lmc_dash.data.choices import OPTIONS
from lmc_dash.errors import InputError
from lmc_dash.settings import DEFAULTS, SPECS, VIEW_SPECS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


class _Values(argparse.Action):
    """Keeps each list of values under the number of the --over that it follows."""

    def __call__(self, parser: Any, options: argparse.Namespace, values: Any, flag: Any = None) -> None:
        options.values = options.values | {max(len(options.over or ()) - 1, 0): values}


def main(argv: Sequence[str] | None = None) -> None:
    try:
        options = _parser().parse_args(argv)
        module, command = options.command.split(":")
        getattr(import_module(f"lmc_dash.cli.{module}"), command)(options)
    except InputError as error:
        print(f"lmc-dash: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lmc-dash", description="Watch gradient boosting learn, on the information plane.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(module: str, name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        added.set_defaults(command=f"{module}:{name}")
        return added

    serve = command("serving", "serve", "serve the dashboard")
    _variable(serve, "host", "the address to listen on (default: 127.0.0.1)", "127.0.0.1")
    _variable(serve, "port", "the port to listen on (default: 8050)", "8050", type=int)
    _variable(serve, "prefix", "the path that a reverse proxy serves it under", "/")
    _variable(serve, "broker", "a Redis URL, to compute on Celery workers", metavar="URL")

    run = command("experiments", "run", "run one experiment")
    run.add_argument("data", help="a bundled data set, such as credit or musk, or a file")
    _experiment_flags(run)

    sweep = command("experiments", "sweep", "run one experiment for each value of one or two settings")
    sweep.add_argument(
        "data", nargs="?", default="credit", help="a bundled data set or a file (default: credit)"
    )
    swept = ", ".join(name for name, spec in SPECS.items() if spec.sweep)
    sweep.add_argument(
        "--over",
        required=True,
        action="append",
        type=_setting_name,
        metavar="SETTING",
        help=f"{swept} or dataset; give it twice for a grid",
    )
    sweep.add_argument(
        "--values",
        nargs="+",
        action=_Values,
        default={},
        help="for the --over before it (default: a spread of values, or the paper's data sets)",
    )
    sweep.add_argument("--plot", metavar="NAME", help="the figure for --output: plane, heatmap or evidence")
    sweep.add_argument(
        "--measure",
        type=_setting_name,
        metavar="NAME",
        help="the table's column that a heat map shows, or that evidence sets against the test error",
    )
    _experiment_flags(sweep)

    precompute = command(
        "serving", "precompute", "compute the default view and every lesson, so that a talk never waits"
    )
    publish = command("publishing", "publish", "write the lessons and an explorer as a site with no server")
    publish.add_argument("folder", type=Path, help="where to write it; only its own files there are replaced")
    axis = "give the explorer other values of this setting, or of dataset (repeatable)"
    publish.add_argument("--over", action="append", type=_setting_name, metavar="SETTING", help=axis)
    publish.add_argument(
        "--values", nargs="+", action=_Values, default={}, help="for the --over before it; one value fixes it"
    )
    named = "a folder of data files, each published only if a lesson or --values names it"
    _variable(publish, "data", named, type=Path, metavar="FOLDER")
    for each in (serve, precompute):
        _variable(each, "data", "a folder of data files to add to the menu", type=Path, metavar="FOLDER")
    for each in (serve, precompute, publish):
        _variable(each, "lessons", "a folder of lessons to add", type=Path, metavar="FOLDER")

    worker = command("serving", "worker", "compute for a server on another machine")
    _variable(worker, "broker", "the server's Redis URL", metavar="URL")
    return parser


def _setting_name(given: str) -> str:
    return given.lower().replace("-", "_")


def _variable(
    parser: argparse.ArgumentParser, name: str, help: str, default: str | None = None, **options: Any
) -> None:
    """A flag that an environment variable can stand in for."""
    variable = f"LMC_{name.upper()}"
    parser.add_argument(
        f"--{name}", default=os.environ.get(variable) or default, help=f"{help}; or set {variable}", **options
    )


def _experiment_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every number as JSON")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="write .html, .csv, .json, .pdf, .svg or .png"
    )
    for name, spec in VIEW_SPECS.items():
        help = f"for the figure: {spec.allowed}"
        parser.add_argument(f"--{name}", default=spec.choices[0], metavar="NAME", help=help)
    parser.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write stored runs")
    parser.add_argument("--broker", metavar="URL", help="a Redis URL, to compute on Celery workers")
    table = parser.add_argument_group("your own data")
    for name, option in OPTIONS.items():
        action, help = (
            ("append", f"{option.help} (repeatable)") if option.repeatable else ("store", option.help)
        )
        table.add_argument(f"--{name}", action=action, metavar=option.metavar, help=help)
    settings = parser.add_argument_group("settings")
    for name, spec in SPECS.items():
        flag = f"--{name.replace('_', '-')}"
        if spec.kind is bool:
            settings.add_argument(flag, action="store_true", help=spec.help[0].lower() + spec.help[1:-1])
        else:
            default = "as many as bins" if name == "score_bins" else getattr(DEFAULTS, name)
            help = f"{spec.allowed} (default: {default})"
            settings.add_argument(flag, metavar="NAME" if spec.choices else "N", help=help)
