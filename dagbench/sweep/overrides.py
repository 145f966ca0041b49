"""Reading KEY=VALUE arguments, in Hydra's syntax."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString

from dagbench.errors import UsageError
from dagbench.sweep.configs import CONFIG_ERRORS, Configs, one_line

MAX_SEEDS = 100_000
PATH_KEYS = r"out|reuse|(data\.)?(knowledge|targets)|data\.(path|truth)"


def parse(arguments: Sequence[str]) -> dict[str, Override]:
    overrides = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if re.fullmatch(PATH_KEYS, key) and not re.search(r"^['\"\[{]|,|\$\{|^null$", value):
            argument = f"{key}={QuotedString(value, Quote.single).with_quotes()}"  # a path, whatever is in it
        try:
            override = OverridesParser.create().parse_override(argument)
        except CONFIG_ERRORS as error:
            raise UsageError(
                f"cannot read '{argument}' as KEY=VALUE: {one_line(error).split(' See http')[0]}"
            ) from error
        if override.is_delete():
            raise UsageError(f"{argument}: a setting can be changed, but not deleted")
        overrides[override.key_or_group] = override
    return overrides


def values_of(configs: Configs, override: Override) -> list[Any]:
    if not override.is_sweep_override():
        return [override.value()]
    if isinstance(glob := override.value(), Glob):
        return glob.filter(configs.names(override.key_or_group))
    if not override.is_discrete_sweep():
        raise UsageError(f"{override.input_line}: list the values, or use range()")
    values = list(itertools.islice(override.sweep_iterator(), MAX_SEEDS + 1))
    return [Override._convert_value(value) for value in values]


def only_value(override: Override) -> Any:
    if override.is_sweep_override():
        raise UsageError(f"{override.input_line}: {override.key_or_group} takes one value for the whole sweep")
    return override.value()


def whole_numbers(key: str, value: Any) -> list[int]:
    """3, 0..9 (inclusive) or [1,5] as a list."""
    span = re.fullmatch(r"(\d{1,10})\.\.(\d{1,10})", str(value))
    numbers = range(int(span[1]), int(span[2]) + 1) if span else value if isinstance(value, list) else [value]
    if len(numbers) > MAX_SEEDS:
        raise UsageError(f"{key}: {len(numbers):,} values are above the limit of {MAX_SEEDS:,}")
    if not numbers or not all(type(number) is int and 0 <= number < 2**32 for number in numbers):
        raise UsageError(f"{key}={value}: give whole numbers below 2^32, as in 3, 0..9 or [1,5]")
    return list(numbers)
