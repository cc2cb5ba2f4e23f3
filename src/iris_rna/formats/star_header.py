"""How STAR was run, by its command line in a SAM header."""

import re
from typing import NamedTuple

COMMAND_LINE = re.compile(r"^@PG\t.*\bPN:STAR\t.*?CL:(.*)$", re.MULTILINE)


class StarRun(NamedTuple):
    """`chimeras_apart` means that chimeric reads went to a file of their own."""

    finds_chimeras: bool
    chimeras_apart: bool
    several_primaries: bool


def star_run(header: str) -> StarRun | None:
    if not (found := COMMAND_LINE.search(header)):
        return None
    options = {words[0]: words[1:] for part in found[1].split(" --")[1:] if (words := part.split())}
    finds_chimeras = options.get("chimSegmentMin", ["0"]) != ["0"]
    return StarRun(
        finds_chimeras,
        finds_chimeras and "WithinBAM" not in options.get("chimOutType", ()),
        "AllBestScore" in options.get("outSAMprimaryFlag", ()),
    )
