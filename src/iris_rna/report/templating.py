"""The Jinja environment of all pages. Everything is escaped unless it is marked as markup."""

from functools import cache
from string import ascii_uppercase
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from iris_rna.formats.file_names import COMPARISON_PAGE, INDEX, INTERACTIONS_PAGE
from iris_rna.model.describe import counted
from iris_rna.report import palette
from iris_rna.runtime.version import __version__
from iris_rna.store.output_folder import PAGE_MARK

PAGE_NAMES = {INDEX: "All RNAs", COMPARISON_PAGE: "Comparison", INTERACTIONS_PAGE: "Between RNAs"}


def percent(share: float) -> str:
    """A share that is neither nothing nor everything never rounds to either."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def bases(span: object) -> str:
    return str(span).replace("-", "\N{EN DASH}")


def setting(value: object) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{name} {setting(each)}" for name, each in value.items()) + ")"
    if isinstance(value, list | tuple):
        return ", ".join(map(setting, value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("iris_rna.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        {each.__name__: each for each in (percent, counted, bases, setting)},
        number="{:,}".format,
        width="{:.1%}".format,
    )
    environment.globals.update(
        page_mark=PAGE_MARK.decode(),
        version=__version__,
        state_colours=palette.DISTINCT,
        letters=ascii_uppercase,
        page_names=PAGE_NAMES,
    )
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
