"""The command line. Each command imports what it needs, so that the light ones start at once."""

import argparse
import importlib.metadata
import io
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagbench.errors import UsageError, unknown

if TYPE_CHECKING:
    from dagbench.report.commands import Results
    from dagbench.report.table import Table

DEFAULT_FOLDER = "results/runs"
HYDRA_FLAGS = {"--cfg", "-c", "--info", "-i", "--hydra-help"}
RUN_HELP = """overrides, in Hydra's syntax:
  method=NAME  data=NAME  experiment=NAME     `dagbench list` names them
  data.nodes=10  data.samples=1000  data.degree=2  data.instance=1..10  method.SETTING=VALUE
  seed=3|0..9|[1,5]  scale=raw|standardized|iscm  prune=0.3|half_mean|significance  tune=bic
  out=results/runs  force=true  timeout=SECONDS  memory_gb=N  cores=N  device=auto|cpu|cuda  cluster=slurm
  compile=auto|true|false  reuse=study|DIR

Hydra's --cfg job prints the composed settings, and its --info where they came from."""
DISCOVER_HELP = """settings:
  method=NAME  method.SETTING=VALUE  prune=RULE  scale=standardized|raw  seed=0
  bootstrap=N                 add how often each edge, and its reverse, is found in N random halves of the rows
  out=[graph.csv,graph.png]   also .dot, .graphml, .gml, .dagitty, .txt (Tetrad's), .svg and .pdf
  tiers=[[a,b],[c]]  forbid=[[a,b]]  require=[[a,b]]  knowledge=FILE (Tetrad's)
  environment=COLUMN  targets={drug:[a],control:[]}|FILE
  group=COLUMN                rows that share a value come from one unit, such as a patient
  time=COLUMN                 the rows' order in time, as numbers, dates or times; dayfirst=true|false if in doubt
  missing=auto|drop|refuse    auto keeps rows with missing cells if the method can use them, as the default can
  na=[-999,[weight,0]]        further marks for a missing value, in all columns or in one
  columns=[a,b]  exclude=[id]  categorical=[site]  repeats=drop  skip=[2]  accept=[ids]
  transpose=true  encoding=cp1252  decimal=comma|point  header=true|false  sheet=NAME"""
SCORE_HELP = """settings, for the estimate; with truth_ in front, for the truth:
  transpose=true                     edges run from column to row
  coding=causal-learn|pcalg|weights  what a matrix's numbers mean
  weight=COLUMN  threshold=0.3       which rows or entries are edges; below=0.05 for p-values
  exclude=[COLUMN]  encoding=cp1252  decimal=comma|point  header=true|false  sheet=NAME"""

VIEW_HELP = {
    "tables": """  rows=[KEY,..]  columns=[KEY,..]  metrics=[shd,f1]
  out=table.tex            also .md and .csv
  format=text|md|tex|csv   what is printed""",
    "plot": """  x=KEY|METRIC  y=METRIC  by=KEY  panels=KEY  width=INCHES  log=[x,y]
  out=figure.pdf           also .svg and .png""",
    "compare": """  method=NAME[,RIVAL,..]  metric=shd  rows=[KEY,..]
  out=[test.tex,ranks.pdf] also .md and .csv; .pdf, .svg and .png get the critical-difference diagram
  format=text|md|tex|csv   what is printed""",
}
SHARED_HELP = """  KEY=a,b  KEY!=a,b        keep or drop fits; a range is 0..4
  pool=[KEY,..]            average over fits that differ in these keys
  view=NAME|FILE.yaml      start from a stored view; `dagbench list` names them
  title=TEXT  labels={NAME:TEXT,..}

A KEY is a column of `dagbench results` or any setting, such as nodes, data.graph, violation.strength or method.l1."""


def run(arguments: argparse.Namespace) -> int:
    """Fit what is not yet recorded, and print a summary."""
    from dagbench.sweep.configs import Configs
    from dagbench.sweep.planning import plan
    from dagbench.sweep.run import run

    configs = Configs(arguments.config_dir)
    sweep = plan(configs, arguments.overrides, arguments.multirun)
    if not arguments.config_dir:  # a user's code is imported with sys.modules changed, so never beside that
        preload = threading.Timer(1, importlib.import_module, ["dagbench.report.listings"])
        preload.daemon = True
        preload.start()  # pandas is slow to load, and by then this process only waits for its workers
    records = run(configs, sweep)
    from dagbench.report.listings import summary

    print(summary(records))
    return int(not all(record.is_settled for record in records))


def results(arguments: argparse.Namespace) -> None:
    """Print a CSV row for each fit."""
    from dagbench.report.listings import fit_table
    from dagbench.report.table import csv_of

    print(csv_of(fit_table(arguments.folder, arguments.all_versions).convert_dtypes()), end="")


def status(arguments: argparse.Namespace) -> None:
    """Count the done, failed and missing fits of each cell."""
    from dagbench.report.listings import status
    from dagbench.report.selection import Folder

    print(status(Folder(arguments.folder, all_versions=arguments.all_versions)))


def request(arguments: argparse.Namespace) -> tuple[Results, dict[str, str]]:
    """Return the results folder that the arguments name, and their KEY=VALUE words as a dict."""
    from dagbench.report.catalogue import Catalogue
    from dagbench.report.commands import Results

    folder, words = arguments.folder, getattr(arguments, "overrides", [])
    if "=" in folder and not Path(folder).is_dir():  # no folder was given, so argparse took a setting for one
        folder, words = DEFAULT_FOLDER, [folder, *words]
    for word in words:
        if "=" not in word:
            raise UsageError(f"cannot read '{word}' as KEY=VALUE; the folder comes first, and a list has no spaces")
    settings = dict(word.split("=", 1) for word in words)
    if len(settings) < len(words):
        raise UsageError("a key is given twice; list its values, as in nodes=10,50")
    return Results(folder, Catalogue(arguments.config_dir), arguments.all_versions), settings


def printer(settings: dict[str, str]) -> Callable[[list[Table]], None]:
    """Remove `format` from the settings, and return a function that prints tables in that form."""
    from dagbench.report.output import FORMS, rendered

    if (form := settings.pop("format", "text" if sys.stdout.isatty() else "md")) not in (forms := [*FORMS, "text"]):
        raise unknown("format", form, forms)
    return lambda tables: print(rendered(tables, form), end="")


def tables(arguments: argparse.Namespace) -> None:
    """Print one table as asked; with no settings, write and print all of the folder's own."""
    results, settings = request(arguments)
    show = printer(settings)
    show(results.tables(settings) if settings else results.write_own_tables())


def plot(arguments: argparse.Namespace) -> None:
    """Draw a metric against any setting, and print the caption."""
    results, settings = request(arguments)
    if "out" not in settings:
        raise UsageError("plot needs out=FILE, as in x=nodes y=shd out=shd.pdf")
    print(results.plot(settings).caption)


def compare(arguments: argparse.Namespace) -> None:
    """Test one method against each other, on the same data."""
    results, settings = request(arguments)
    show = printer(settings)
    tables, _figure = results.compare(settings)
    show(tables)


def score(arguments: argparse.Namespace) -> None:
    """Score one graph file against another, as JSON."""
    from dagbench.files.scoring import score_graphs

    settings = {"encoding": arguments.encoding}
    if arguments.overrides:  # Hydra's parser is slow to load
        from dagbench.sweep.overrides import only_value, parse

        settings |= {key: only_value(override) for key, override in parse(arguments.overrides).items()}
    print(json.dumps(score_graphs(arguments.truth, arguments.estimate, settings)))


def discover(arguments: argparse.Namespace) -> None:
    """Find the graph of your own table, and print its edges."""
    from dagbench.discovery.command import discover_file
    from dagbench.files.text import write_csv

    write_csv(sys.stdout, discover_file(arguments.file, arguments.overrides, arguments.config_dir).rows())


def export(arguments: argparse.Namespace) -> None:
    """Write data sets and their graphs as CSV."""
    from dagbench.sweep.configs import Configs
    from dagbench.sweep.export import export

    print(*export(Configs(arguments.config_dir), arguments.overrides), sep="\n")


def report(arguments: argparse.Namespace) -> None:
    """Write figures, and one HTML page with everything."""
    from dagbench.report.page import write_report

    print(write_report(request(arguments)[0]))


def list_configs(arguments: argparse.Namespace) -> None:
    """List the methods, data sets, experiments and views."""
    from dagbench.files.text import aligned
    from dagbench.report.catalogue import Catalogue
    from dagbench.sweep.configs import Configs

    print(aligned(Configs(arguments.config_dir).descriptions() + Catalogue(arguments.config_dir).descriptions()))


def parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Return the main parser, and that of each command by name."""
    parser = argparse.ArgumentParser("dagbench", description="A benchmarking suite for causal discovery.")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Callable[..., Any], name: str = "", **options: Any) -> argparse.ArgumentParser:
        """Add and return the parser of a command that calls `function`, whose docstring is its help."""
        about, layout = function.__doc__, argparse.RawDescriptionHelpFormatter
        subparser = subparsers.add_parser(
            name or function.__name__, help=about, description=about, formatter_class=layout, **options
        )
        subparser.set_defaults(function=function)
        return subparser

    running = command(run, epilog=RUN_HELP)
    running.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    viewing = [
        command(function, epilog=f"settings:\n{VIEW_HELP[function.__name__]}\n{SHARED_HELP}")
        for function in (tables, plot, compare)
    ]
    for reading in (command(status), command(results), *viewing, reporting := command(report)):
        reading.add_argument("folder", nargs="?", default=DEFAULT_FOLDER, metavar="DIR")
        reading.add_argument("--all-versions", action="store_true", help="include the fits from before an edit")
    scoring = command(score, epilog=SCORE_HELP)
    scoring.add_argument("truth", metavar="TRUTH")
    scoring.add_argument("estimate", metavar="ESTIMATE")
    scoring.add_argument("--encoding", default="utf-8", help="of both files")
    discovering, exporting = command(discover, epilog=DISCOVER_HELP), command(export)
    discovering.add_argument("file", metavar="FILE")
    for subparser in (running, scoring, discovering, exporting, *viewing):
        subparser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE")
    for subparser in (running, discovering, exporting, *viewing, reporting, command(list_configs, "list")):
        subparser.add_argument("-cd", "--config-dir", metavar="DIR", help="a folder of your own configs")
    return parser, subparsers.choices


def can_flush() -> bool:
    """Return whether standard output can still be written to."""
    try:
        sys.stdout.flush()
    except OSError:
        return False
    return True


def main() -> int:
    """Run the command in `sys.argv`, and return its exit status."""
    parser, commands = parsers()
    name, *rest = sys.argv[1:] or [""]
    if name == "--version":
        print("dagbench", importlib.metadata.version("dagbench"))
        return 0
    if name == "run" and HYDRA_FLAGS & {argument.partition("=")[0] for argument in rest}:
        from dagbench.sweep.run import ask_hydra

        ask_hydra(rest)
        return 0
    arguments = commands[name].parse_intermixed_args(rest) if name in commands else parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as it is read, whatever the locale
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that clean-up runs
    try:
        code = arguments.function(arguments) or 0
        sys.stdout.flush()
    except UsageError as error:
        print(f"dagbench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("dagbench: interrupted. Finished fits are kept; repeat the command to go on.", file=sys.stderr)
        return 128 + signal.SIGINT
    except OSError as error:
        if isinstance(error, BrokenPipeError) or not can_flush():
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if isinstance(error, BrokenPipeError):  # as in `dagbench results | head`
            return 0
        print(f"dagbench: {error.filename or 'input or output failed'}: {error.strerror or error}", file=sys.stderr)
        return 2
    return code
