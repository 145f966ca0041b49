"""A violation at strength 0 is the clean data, so fits on those can start each violation's curve."""

from collections import defaultdict

from dagbench.records.fits import Row
from dagbench.report.folder import Fits
from dagbench.report.labels import Key, key_of
from dagbench.specs.identity import digest


def with_clean_at_zero(fits: Fits) -> list[Row]:
    """The records, with those on clean data repeated under each violation of them that has no strength 0 yet."""

    def identity(head: Row, violation: dict | None) -> str:
        settings = head["settings"] | {"data": head["settings"]["data"] | {"violation": violation}}
        return digest([head["method"], head["data"], settings])

    cells = {identity(head, head["settings"]["data"].get("violation")): cell for cell, head in fits.heads.items()}
    copies: dict[Key, dict[str, Row]] = defaultdict(dict)
    for head in fits.heads.values():
        data, changes = head["settings"]["data"], head["changes"]["data"]
        if "violation.strength" in changes and identity(head, None) in cells:
            at_zero = data["violation"] | {"strength": 0}
            if (cell := identity(head, at_zero)) not in cells:
                copies[cells[identity(head, None)]][cell] = {
                    "cell": cell,
                    "settings": head["settings"] | {"data": data | {"violation": at_zero}},
                    "changes": head["changes"] | {"data": changes | {"violation.strength": 0}},
                }
    return [
        repeated
        for record in fits.records
        for repeated in [record | copy for copy in copies[key_of(record)].values()] or [record]
    ]
