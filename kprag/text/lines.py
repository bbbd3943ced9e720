"""What a line's end means: wrapping, a heading, or a hyphen that belongs to its word."""

from kprag.text import words


def deliberate_line_ends(raw: str) -> list[int]:
    """The ends of headings and list items: lines too short for wrapping to have ended them."""
    lines = raw.split("\n")
    sizes = [0, *(len(line.strip()) for line in lines), 0]
    ends, offset = [], -1
    for i, line in enumerate(lines[:-1], 1):
        offset += len(line) + 1
        short = sizes[i] < 0.7 * max(sizes[i - 1], sizes[i + 1]) or not sizes[i + 1]
        runs_on = line.rstrip().endswith(("-", "\u00ad")) or (
            lines[i].lstrip()[:1].islower() and line.count(" ") > 2
        )
        if (short or line.count(" ") < 3) and not runs_on:
            ends.append(offset)
    return ends


def restore_compounds(parts: list[str]) -> list[str]:
    """Keep a line-end hyphen where the text has the same compound within a line."""
    broken = {part for part in parts[1::2] if "\n" in part}
    if not broken:
        return parts
    pairs = {
        (parts[i - 1].lower(), parts[i + 1].lower())
        for i in range(2, len(parts) - 1, 2)
        if parts[i] == "-"
    }
    restored = []
    for part in parts:
        halves = words.compound_halves(part) if part in broken else []
        if tuple(map(str.lower, halves)) in pairs:
            restored += [halves[0], part[len(halves[0]) : -len(halves[1])], halves[1]]
        else:
            restored.append(part)
    return restored
