"""What a user asks to have predicted. Every input is declared here, and only here."""

import re
from collections.abc import Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from iris_rna.formats.sample_sheet import read_sample_sheet
from iris_rna.formats.text import FilePath
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.sample import Condition, Design, Sample
from iris_rna.model.settings import Settings
from iris_rna.reads import ReadRules
from iris_rna.reads.reference import ReferenceSource
from iris_rna.reads.samples import ReadFiles
from iris_rna.runtime.errors import IrisError

ReadSource = ReadFiles | Duplexes | ArrayLike
Samples = FilePath | Mapping[str, ReadFiles]  # a sheet, or the replicates of each condition
MOST_CONDITIONS, MOST_SAMPLES = 24, 96


def default_rules(method: str) -> ReadRules:
    return ReadRules.paper() if method == "paper" else ReadRules()


def take_fields(kind: Any, keywords: dict[str, Any]) -> dict[str, Any]:
    """Remove and return the keywords that are fields of the dataclass `kind`."""
    return {each.name: keywords.pop(each.name) for each in fields(kind) if each.name in keywords}


def is_files(value: Any) -> bool:
    """Whether an input names files, rather than holding the data itself."""
    if isinstance(value, list | tuple | Set | ValuesView):
        value = next(iter(value), None)
    return isinstance(value, str | PathLike | Sample)


def _require_comparable(design: Design, source: FilePath) -> None:
    names = [condition.name for condition in design.conditions]
    if len(names) < 2:
        raise IrisError(
            f"{source} has only one condition{''.join(f', {name}' for name in names)}, and a "
            "comparison needs two. To pool its samples, use iris predict --samples."
        )
    if len(names) > MOST_CONDITIONS or len(design.samples) > MOST_SAMPLES:
        raise IrisError(
            f"{source} has {len(names):,} conditions and {len(design.samples):,} samples. The "
            f"limits are {MOST_CONDITIONS} and {MOST_SAMPLES}: compare them in several runs."
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """Each field is a keyword of `predict_all`, and the option of `iris predict` of that name."""

    reference: ReferenceSource
    reads: ReadSource | None = None
    control: ReadSource | None = None
    reactivity: FilePath | ArrayLike | None = None
    constraints: FilePath | None = None  # for one RNA, the dot-bracket itself may stand here
    probed_sequence: FilePath | None = None
    annotation: FilePath | None = None
    rename: Mapping[str, str] | None = None
    rnas: Sequence[str] = ()
    rules: ReadRules | None = None
    settings: Settings = field(default_factory=Settings)
    conditions: tuple[Condition, ...] = ()  # to compare; they come from `samples`

    def __post_init__(self) -> None:
        self.settings.refuse_unused(self.control, self.reactivity, self.constraints)
        if self.probed_sequence and not is_files(self.reactivity):
            raise IrisError("--probed-sequence describes a --reactivity file, and none is given.")
        if isinstance(self.reads, list | tuple) and not self.reads:
            object.__setattr__(self, "reads", None)

    @classmethod
    def of(
        cls, samples: Samples | None = None, compare: bool = False, **keywords: Any
    ) -> "Request":
        """From flat keywords, with those of `Settings` among them."""
        settings = Settings(**take_fields(Settings, keywords))
        if samples is not None:
            design = (
                Design.of(samples) if isinstance(samples, Mapping) else read_sample_sheet(samples)
            )
            if keywords.get("reads"):
                raise IrisError("--samples takes the place of -r. Give one of them.")
            if design.controls and keywords.get("control"):
                raise IrisError(f"{samples} names its controls. Leave out --control.")
            keywords["reads"] = design.samples
            keywords["control"] = design.controls or keywords.get("control")
            if compare:
                _require_comparable(design, "samples" if isinstance(samples, Mapping) else samples)
                keywords["conditions"] = design.conditions
        return cls(settings=settings, **keywords)

    @property
    def read_rules(self) -> ReadRules:
        return self.rules or default_rules(self.settings.method)

    @property
    def typed_constraints(self) -> str | None:
        text = self.constraints
        return text if isinstance(text, str) and re.fullmatch(r"[.()xX]+", text) else None

    @property
    def holds_arrays(self) -> bool:
        evidence = (self.reads, self.control, self.reactivity)
        arrays = (each is not None and not is_files(each) for each in evidence)
        return any(arrays) or bool(self.typed_constraints)
