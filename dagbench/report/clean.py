"""A violation at strength 0 is the clean data, so fits on those can start each violation's curve."""

from collections import defaultdict

from dagbench.records.store import Record
from dagbench.report.frame import Fits
from dagbench.report.labels import Key, key_of


def with_clean_at_zero(fits: Fits) -> list[Record]:
    """The records, with those on clean data repeated under each violation of them that has no strength 0 yet."""

    def source(record: Record) -> str:
        data = {key: value for key, value in record["settings"]["data"].items() if key != "violation"}
        return repr([record["method"], record["data"], record["settings"] | {"data": sorted(data.items())}])

    clean: dict[str, Key] = {}
    weakest: dict[tuple[str, str], Record] = {}
    for cell, head in sorted(
        fits.heads.items(), key=lambda item: -(fits.frame.settings[item[0]]["violation.strength"] or 0)
    ):
        if violation := fits.frame.settings[cell]["violation"]:
            weakest[source(head), violation] = head
        else:
            clean[source(head)] = cell
    copies: dict[Key, list[Record]] = defaultdict(list)
    for (origin, violation), head in weakest.items():
        if origin in clean and head["changes"]["data"]["violation.strength"]:
            data = head["settings"]["data"]
            copies[clean[origin]].append(
                {
                    "cell": f"{clean[origin][0]} {violation}",
                    "settings": head["settings"] | {"data": data | {"violation": data["violation"] | {"strength": 0}}},
                    "changes": head["changes"] | {"data": head["changes"]["data"] | {"violation.strength": 0}},
                }
            )
    return [
        record | change if change else record for record in fits.records for change in copies.get(key_of(record), [{}])
    ]
