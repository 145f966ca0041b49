"""How fits are run. None of this changes what a fit is."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from dagbench.settings import Settings


class Options(Settings):
    out: str = Field(min_length=1)
    device: Literal["auto", "cpu", "cuda"]
    timeout: PositiveFloat | None
    memory_gb: PositiveFloat | None
    cores: PositiveInt | None
    threads: PositiveInt
    force: bool
