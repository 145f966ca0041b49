"""Put the study's figures into the README and the docs: update_docs.py [--check].

A table is what `dagbench tables results/paper SETTINGS` gives, between two comments:

    <!-- tables SETTINGS -->
    <!-- end -->

A number is followed by its metric and its filters, and keeps its decimals: 13.0<!--shd method=cam data=sachs-->.
With --check nothing is written, and the exit status is 1 if a figure is not that of the records.
"""

import re
import shlex
import sys
from pathlib import Path

from dagbench.errors import UsageError
from dagbench.report.catalogue import Catalogue
from dagbench.report.commands import Results

ROOT = Path(__file__).resolve().parents[1]
TABLE = re.compile(r"(?<=^<!-- tables )(?P<query>[^\n]*) -->\n.*?(?=^<!-- end -->)", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"\d+(?:\.(?P<decimals>\d+))?<!--(?P<metric>\w+) (?P<query>[^>]*)-->")
# What a number's filters leave open.
PLAIN = {"method_variant": None, "data_variant": None, "scale": "raw", "nodes": 10, "samples": 1000, "instance": 1}


def settings_in(query: str) -> dict[str, str]:
    return dict(word.split("=", 1) for word in shlex.split(query))


def updated(text: str, results: Results) -> str:
    def table(match: re.Match) -> str:
        [found] = results.tables(settings_in(match["query"]))
        return f"{match['query']} -->\n{found.markdown_rows()}\n"

    def number(match: re.Match) -> str:
        filters = settings_in(match["query"])
        plain = {key: value for key, value in PLAIN.items() if key not in filters}
        [found] = results.tables(filters | {"metric": match["metric"], "prefer": plain})
        if len(found.rows) > 1 or len(found.header) > 2:
            raise UsageError(f"{match[0]} leaves several cells:\n{found.markdown_rows()}")
        return f"{found.frame().iat[0, 0]:.{len(match['decimals'] or '')}f}<!--{match['metric']} {match['query']}-->"

    return NUMBER.sub(number, TABLE.sub(table, text))


def main(check: bool) -> int:
    results, faults = Results(ROOT / "results/paper", Catalogue()), []
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        old = path.read_text("utf-8")
        try:
            new = updated(old, results)
        except UsageError as error:
            faults.append(f"{path.name}: {error}")
            continue
        if new != old and check:
            faults.append(f"{path.name} has figures that are not those of the records; run `make tables`")
        elif new != old:
            path.write_text(new, "utf-8")
            print(f"{path.name} has new figures; see that its sentences still hold", file=sys.stderr)
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv[1:]))
