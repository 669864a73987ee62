"""The names of the columns, where the header takes more than one row."""

from collections import Counter

from brainkin.tables import cells as text

MOST_FURTHER_ROWS = 3


def names_and_depth(
    above: list[str], header: list[str], below: list[list[str]], expected: set[str]
) -> tuple[list[str], int]:
    """With how many of the rows `below` are headings too: units, questions, or names under a row of groups."""
    # Numbers head columns, as months do, only under a group whose other headings are blank.
    first = _tidied(below[0] if below[1:] else [], header)
    depth = int(
        bool(header[0])
        and first[0] in ("", header[0])
        and any(name and not own for name, own in zip(first, header, strict=True))
    )
    while depth < min(MOST_FURTHER_ROWS, len(below) - 1) and _is_heading(below[depth], below[depth + 1 :]):
        depth += 1
    upper, lower = _tidied(above, header), _tidied(below[0] if depth else [], header)
    has_gaps = any(name and not own for name, own in zip(lower, header, strict=True))
    if has_gaps or expected & set(map(text.canonical, lower)) - set(map(text.canonical, header)) - {"group", "id"}:
        return _under(header, lower), depth
    is_part = expected & set(map(text.canonical, upper)) or sum(map(bool, upper)) > 1
    return (_under(upper, header) if is_part else header), depth


def _tidied(cells: list[str], header: list[str]) -> list[str]:
    return [*map(text.content, cells), *[""] * len(header)][: len(header)]


def _is_heading(cells: list[str], below: list[list[str]]) -> bool:
    """It holds no number, and has words over the columns of numbers."""

    def is_over_numbers(at: int) -> bool:
        values = [text.quantities(value) for row in below if at < len(row) and (value := text.content(row[at]))]
        return 2 * sum(map(bool, values)) > len(values)

    words = {at: word for at, cell in enumerate(cells) if (word := text.content(cell))}
    if any(map(text.quantities, words.values())):
        return False
    units = [at for at in words if is_over_numbers(at)]
    # With an id, it could be a person who has a remark in place of their values.
    is_varied = len({words[at] for at in units}) > 1 and 2 * len(units) >= sum(map(is_over_numbers, range(len(cells))))
    is_like_no_row = all(word not in {row[at] for row in below if at < len(row)} for at, word in words.items())
    return len(units) == len(words) or (any(units) and (is_varied or is_like_no_row))


def _under(groups: list[str], names: list[str]) -> list[str]:
    """A name that is a number, or that several groups share, takes its group's too."""
    counts, group, joined = Counter(names), "", []
    for above, name in zip(groups, names, strict=True):
        group = above or group
        joined.append(
            f"{group} {name}".strip() if name and (counts[name] > 1 or text.readings(name)) else name or above
        )
    return joined
