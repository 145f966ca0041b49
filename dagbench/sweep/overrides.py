"""Reading KEY=VALUE arguments, in Hydra's syntax."""

import itertools
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import FloatRange, Glob, Override, Quote, QuotedString, RangeSweep

from dagbench.errors import UsageError
from dagbench.sweep.configs import CONFIG_ERRORS, Configs, one_line

Overrides = dict[str, Override]  # by key
MAX_VALUES = 100_000
PATH_KEYS = r"out|reuse|(data\.)?(knowledge|targets)|data\.(path|truth)"
HYDRA_SYNTAX = r"^['\"\[{]|,|\$\{|^null$"  # quotes, a list, a mapping, a sweep, an interpolation or null


def parse(arguments: Sequence[str]) -> Overrides:
    """Return the parsed arguments by key. A path is taken as it is, although Hydra's grammar may not allow it."""
    overrides = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if re.fullmatch(PATH_KEYS, key) and not re.search(HYDRA_SYNTAX, value):
            argument = f"{key}={quoted(value)}"
        try:
            override = OverridesParser.create().parse_override(argument)
        except CONFIG_ERRORS as error:
            reason = one_line(error).split(" See http")[0]
            raise UsageError(f"cannot read '{argument}' as KEY=VALUE: {reason}") from error
        if override.is_delete():
            raise UsageError(f"{argument}: a setting can be changed, but not deleted")
        overrides[override.key_or_group] = override
    return overrides


def quoted(text: str) -> str:
    """Return text in quotes, as Hydra reads them."""
    return QuotedString(text, Quote.single).with_quotes()


def values_of(configs: Configs, override: Override) -> list[Any]:
    """Return the values that an override sweeps over, or its one value in a list."""
    value = override.value()
    if not override.is_sweep_override():
        return [value]
    if isinstance(value, Glob):
        return value.filter(configs.names(override.key_or_group))
    if not override.is_discrete_sweep():
        raise UsageError(f"{override.input_line}: list the values, or use range()")
    values: Iterable[Any] = range_values(value) if isinstance(value, RangeSweep) else override.sweep_iterator()
    return [Override._convert_value(each) for each in itertools.islice(values, MAX_VALUES + 1)]


def range_values(sweep: RangeSweep) -> Iterable[float]:
    """Return the values of a `range()`. Fractions are added as the decimals that were typed, so 0.1 + 0.2 is 0.3."""
    if sweep.step == 0:
        raise UsageError("the step of a range() cannot be 0")
    if isinstance(integers := sweep.range(), range):
        return integers
    return FloatRange(*(Decimal(str(number)) for number in (sweep.start, sweep.stop, sweep.step)))


def only_value(override: Override) -> Any:
    """Return the value of an override that cannot be swept."""
    if override.is_sweep_override():
        raise UsageError(f"{override.input_line}: {override.key_or_group} takes one value for the whole sweep")
    return override.value()


def added_keys(overrides: Overrides) -> set[str]:
    """Return the keys that were written as +KEY or ++KEY, which add a setting that a config lacks."""
    return {key for key, override in overrides.items() if override.is_add() or override.is_force_add()}


def whole_numbers(key: str, value: Any) -> list[int]:
    """Return the numbers that 3, 0..9 (inclusive) or [1,5] stands for."""
    if span := re.fullmatch(r"(\d{1,10})\.\.(\d{1,10})", str(value)):
        numbers: Sequence[Any] = range(int(span[1]), int(span[2]) + 1)
    else:
        numbers = value if isinstance(value, list) else [value]
    if len(numbers) > MAX_VALUES:
        raise UsageError(f"{key}: {len(numbers):,} values are above the limit of {MAX_VALUES:,}")
    if not numbers or not all(type(number) is int and 0 <= number < 2**32 for number in numbers):
        raise UsageError(f"{key}={value}: give whole numbers below 2^32, as in 3, 0..9 or [1,5]")
    return list(numbers)
