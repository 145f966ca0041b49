"""The keys of a method's or a data set's YAML that describe it, as opposed to its settings."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from dagbench.graphs.graph import Kind
from dagbench.settings import Settings


class Tag(StrEnum):
    """A property of a method, which its YAML lists under `tags`."""

    # How it runs
    BATCHED = "batched"  # fits several seeds at once, in torch
    GPU = "gpu"  # uses one, given one
    SLOW = "slow"  # takes many seconds a fit on a core, so it starts first, and on a GPU if there is one
    UNREPEATABLE = "unrepeatable"  # the same seed can give another graph
    # What it can use
    ENVIRONMENTS = "environments"
    CATEGORIES = "categories"
    ALLOWED = "allowed"
    REQUIRED = "required"
    MISSING = "missing"  # missing cells, as NaN
    GROUP = "group"  # rows that come from one unit, such as a patient
    TIME = "time"  # the rows' order in time
    COLLINEAR = "collinear"  # columns that are weighted sums of others, such as a total
    # What it claims, which selects its contract tests
    CONTROL = "control"  # no causal reasoning, so it is never marked best
    LINEAR = "linear"  # finds linear mechanisms, if the noises are non-Gaussian and of one variance
    NONLINEAR = "nonlinear"  # finds smooth additive mechanisms
    ORDER_FREE = "order_free"  # permuting the columns permutes its graph
    UNIT_FREE = "unit_free"  # multiplying all columns by one number leaves its graph as it is
    NEEDS_ROWS = "needs_rows"  # declines a table that has too few rows for it


class ContractTests(Settings):
    """How tests/test_contract.py runs a method, where that differs from the rule."""

    settings: dict[str, Any] = Field(default_factory=dict)  # changes that only make its fits shorter
    # By test graph, the most edges that may be `missing`, `reversed` or `extra`. Otherwise the graph must be exact.
    tolerated: dict[str, dict[str, NonNegativeInt]] = Field(default_factory=dict)


TABLE_TAGS = (Tag.MISSING, Tag.GROUP, Tag.TIME, Tag.COLLINEAR)  # the input checks of a table depend on these
INPUT_TAGS = (Tag.ENVIRONMENTS, Tag.CATEGORIES, Tag.ALLOWED, Tag.REQUIRED, *TABLE_TAGS)  # they decide what it is given


class Description(Settings):
    """The keys of a YAML that describe a method or a data set, and are not passed to it."""

    about: str = ""
    label: str | None = None  # its name in tables
    citation: str = ""
    licence: str = ""
    output: Kind | None = None  # the kind of graph that it returns
    requires: str | None = None  # a package
    tags: list[Annotated[Tag, Field(strict=False)]] = Field(default_factory=list)
    contract_tests: ContractTests = ContractTests()

    def tagged(self, tags: set[Tag]) -> Description:
        """Return a copy that has these tags as well."""
        return self.model_copy(update={"tags": sorted({*self.tags, *tags})})
