"""docs/limits.md gives the limits that the code has."""

import re

UNITS = {"MiB": 2**20, "GiB": 2**30}


def test_each_limit_is_its_constant(root):
    source = "\n".join(file.read_text() for file in (root / "src").rglob("*.[ch]"))

    constants = re.findall(r"(?:#define|enum {) (\w+) (?:= )?([^/,}\n]+)", source)

    def value_of(name):
        (text,) = {text for own, text in constants if own == name}
        text = re.sub(r"\(\w+_t\)", "", text)
        return eval(re.sub(r"CB_\w+", lambda other: str(value_of(other[0])), text))

    rows = re.findall(r"\| ([\d,.]+) ?(\w*) \| `(\w+)` \|", (root / "docs/limits.md").read_text())
    assert len(rows) > 40
    for number, unit, name in rows:
        assert float(number.replace(",", "")) * UNITS.get(unit, 1) == value_of(name), name
