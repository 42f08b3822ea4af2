"""The base of the catalogues of models, representations and strategies."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

TYPICAL_OPERATIONS = 50_000


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Method(Options):
    """The options of one method, which its implementation takes as keyword arguments."""

    name: ClassVar[str]
    implementation: ClassVar[str]  # "module:Class", imported only when it is used
    revision: ClassVar[int] = 1  # raised whenever the same input would give other numbers
    default_sweep: ClassVar[dict[str, list[Any]]] = {}  # for options that the study leaves out
    # Options that name other methods of the same catalogue: one each, or a list each.
    parts: ClassVar[tuple[str, ...]] = ()
    part_lists: ClassVar[tuple[str, ...]] = ()

    @property
    def operations(self) -> int:
        """Roughly the multiply-adds in one step, besides its parts', to estimate a cost."""
        return TYPICAL_OPERATIONS
