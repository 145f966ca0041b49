"""Reading Tetrad's knowledge files."""

import re
from typing import NamedTuple

from dagbench.errors import UsageError
from dagbench.files.opening import MIB, Source
from dagbench.graphs.knowledge import Knowledge, Rule, Tier

SECTIONS = ("addtemporal", "tierstructure", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
TIER = re.compile(r'"?(\d{1,9})([*-]*)"?(?:[\s,;]+|$)')
COMMENT = r"(?://|#(?!\S)|##).*"
# A name is quoted or bare. It may have spaces only in a file that begins with `/knowledge comma`.
NAME = re.compile(rf'{COMMENT}|"([^"]*)"|([^\s,;]+)')
NAME_WITH_SPACES = re.compile(rf'{COMMENT}|"([^"]*)"|([^\s,](?:[^,]*[^\s,])?)')
MAX_BYTES = 16 * MIB


class Line(NamedTuple):
    """A line of the file, with its place for messages and the pattern of a name."""

    text: str
    origin: str
    name: re.Pattern

    def words(self, start: int = 0) -> list[str]:
        """Return the names from position `start` on, without quotes or a comment."""
        return [word for quoted, bare in self.name.findall(self.text, start) if (word := quoted.strip() or bare)]


def read_knowledge(source: Source, knowledge: Knowledge) -> None:
    """Add the tiers and the forbidden and required edges of a Tetrad knowledge file to `knowledge`."""
    for section, lines in sections(source):
        if section in ("addtemporal", "tierstructure"):
            knowledge.orders.append([read_tier(line, knowledge) for line in lines])
        else:
            rules = knowledge.forbidden if section.startswith("forbid") else knowledge.required
            rules += group_rules(lines, knowledge) if section.endswith("group") else pair_rules(lines, knowledge)


def sections(source: Source) -> list[tuple[str, list[Line]]]:
    """Return the heading and lines of each section that has any. All those headed `addtemporal` count as one."""
    temporal_lines: list[Line] = []
    found, current_lines, name_pattern = [("addtemporal", temporal_lines)], None, NAME
    for number, text in enumerate(source.text(MAX_BYTES).split("\n"), 1):
        if not (words := Line(text, "", NAME).words()):
            continue
        line, heading = Line(text.strip(), f"{source}, line {number}", name_pattern), words[0].lower()
        if heading == "/knowledge":
            name_pattern = NAME_WITH_SPACES if "comma" in text.lower() else NAME
        elif heading in SECTIONS:
            if len(words) > 1 and heading != "tierstructure":
                raise UsageError(f"{line.origin}: {heading} needs a line of its own")
            current_lines = temporal_lines if heading == "addtemporal" else []
            if heading != "addtemporal":
                found.append((heading, current_lines))
        elif current_lines is None:
            raise UsageError(f"{line.origin}: expected one of {', '.join(SECTIONS)}, not '{line.text[:40]}'")
        else:
            current_lines.append(line)
    if current_lines is None:
        raise UsageError(f"{source} has none of the sections of Tetrad's knowledge files: {', '.join(SECTIONS)}")
    return [(heading, lines) for heading, lines in found if lines]


def read_tier(line: Line, knowledge: Knowledge) -> Tier:
    """Return the tier on a line such as `1* age sex`. A * forbids edges within it, and a - those that skip a tier."""
    if not (start := TIER.match(line.text)):
        raise UsageError(f"{line.origin}: expected a tier, as in '1 a b', or a section's name, not '{line.text[:40]}'")
    names = knowledge.named(line.words(start.end()), line.origin)
    return Tier(int(start[1]), names, line.origin, unlinked="*" in start[2], next_only="-" in start[2])


def pair_rules(lines: list[Line], knowledge: Knowledge) -> list[Rule]:
    """Return a rule for each line, which names a cause and an effect."""
    for line in lines:
        if len(line.words()) != 2:
            raise UsageError(
                f"{line.origin}: expected a cause and an effect, or a section's name, not '{line.text[:40]}'; "
                "put a name that has spaces in double quotes"
            )
    return [knowledge.rule(line.words()[:1], line.words()[1:], line.origin) for line in lines]


def group_rules(lines: list[Line], knowledge: Knowledge) -> list[Rule]:
    """Return a rule for each two lines, of which the first names causes and the second effects."""
    if len(lines) % 2:
        raise UsageError(f"{lines[-1].origin}: a group needs a line of causes and then a line of effects")
    return [knowledge.rule(a.words(), b.words(), a.origin) for a, b in zip(lines[::2], lines[1::2])]
