"""The lines such as `# layout = even-q` and `# zones.ford = 12.34`, changed in place."""

from hexlos.editor.saving.zone_items import still_holding
from hexlos.grid import Ints
from hexlos.sources.csv.option_lines import OptionLine, OptionLines, zone_item, zone_lines
from hexlos.sources.remarks import Remarks
from hexlos.terrain import HexMap

_LINE_LENGTH = 120


def options_in(text: str) -> dict[str, str]:
    lines = OptionLines(text, Remarks()).lines
    return {line.key: line.value for line in lines if not line.key.startswith("zones.")}


def with_options(text: str, settings: dict[str, str | None]) -> str:
    lines, unplaced = OptionLines(text, Remarks()).lines, dict(settings)
    changed = {line: unplaced.pop(line.key, None) for line in lines if line.key in settings}
    return _rewritten(text, changed, [(key, value) for key, value in unplaced.items() if value])


def with_zones(text: str, zones: dict[str, Ints], hexmap: HexMap) -> str:
    """Items that still hold stay where they are. `hexmap` gives the labels, and other zones."""
    listed = OptionLines(text, Remarks())
    changed: dict[OptionLine, str | None] = {}
    added: list[tuple[str, str]] = []
    for name, ids in zones.items():
        own = [line for line in listed.lines if line.key == f"zones.{name}"]
        kept, missing = still_holding(listed.zones.get(name, ()), ids[hexmap.present[ids]], hexmap)
        more = zone_lines(hexmap, name, missing) if len(missing) else []
        for line in own:
            words = [word for word in line.value.split() if zone_item(word) in kept]
            if line is own[-1] and more and len(" ".join([*words, more[0][1]])) < _LINE_LENGTH:
                words.append(more.pop(0)[1])
            if words != line.value.split():
                changed[line] = " ".join(words)
        added += more
    return _rewritten(text, changed, added)


def _rewritten(
    text: str, changed: dict[OptionLine, str | None], added: list[tuple[str, str]]
) -> str:
    """A line with no value goes, but its comment stays. New lines go under the top comments."""
    for line in sorted(changed, key=lambda line: line.span, reverse=True):
        (start, stop), value_end = line.span, line.value_at + len(line.value)
        if value := changed[line]:
            text = text[: line.value_at] + value + text[value_end:]
        else:
            comment = text.find("#", value_end, stop)
            text = text[:start] + text[stop + 1 if comment < 0 else comment :]
    lines = text.split("\n")
    top = next(n for n, line in enumerate(lines) if not line.startswith(("# ", '"#', "sep=")))
    return "\n".join([*lines[:top], *(f"# {key} = {value}" for key, value in added), *lines[top:]])
