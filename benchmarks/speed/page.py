"""Writing measured tables into the docs page, each between its own two comments, and plots."""

import re
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "speed.md"
RATE = "Posts/s"


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    rows: list[tuple]
    plot: str = ""
    """The title of a plot of its rates, if it has one."""

    def __str__(self):
        cells = ([c if isinstance(c, str) else f"{c:,.0f}" for c in row] for row in self.rows)
        header, *rows = (f"| {' | '.join(row)} |" for row in (self.columns, *cells))
        return "\n".join([header, "|---" + "|--:" * (len(self.columns) - 1) + "|", *rows])


def publish(table):
    print(table, end="\n\n", flush=True)
    place = re.compile(rf"(<!-- {table.name} -->\n).*?(<!-- end -->)", re.DOTALL)
    text, found = place.subn(lambda old: f"{old[1]}{table}\n{old[2]}", PAGE.read_text())
    assert found, f"{PAGE} has no place for {table.name}."
    PAGE.write_text(text)
    if table.plot:
        plot(table)


def plot(table):
    import matplotlib.pyplot as plt

    names = [row[0].replace("`", "") for row in table.rows]
    rates = [row[table.columns.index(RATE)] for row in table.rows]
    figure, axes = plt.subplots(figsize=(8, 1 + 0.3 * len(names)), layout="constrained")
    colours = ["tab:red" if "tocsin" in name.lower() else "tab:gray" for name in names]
    axes.bar_label(axes.barh(range(len(names)), rates, color=colours), fmt="{:,.0f}", padding=3)
    axes.set(title=table.plot, xscale="log", xlabel="Posts a second", xlim=(50, 2.5 * max(rates)))
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    figure.savefig(PAGE.parent / "plots" / f"{table.name.replace(' ', '-')}.png")
