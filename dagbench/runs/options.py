"""How fits are run. None of this changes what a fit is."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from dagbench.runtime import Compile
from dagbench.settings import Settings


class Resources(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    compile: Compile = "auto"
    timeout: PositiveFloat | None = None
    memory_gb: PositiveFloat | None = None
    cores: PositiveInt | None = None
    threads: PositiveInt = 1


class Options(Resources):
    out: str = Field(min_length=1)
    force: bool
