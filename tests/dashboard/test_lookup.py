import numpy as np

from tocsin.dashboard import lookup
from tocsin.dashboard.columns import Columns


def test_it_finds_and_counts_what_a_scan_does_as_rows_come_and_move(monkeypatch):
    for name, value in (("_LOOSE_SHARE", 0.2), ("_FEW", 20), ("_STRIDE", 3)):
        monkeypatch.setattr(lookup, name, value)
    chance, table = np.random.default_rng(0), Columns(value=np.int64(0), kept=np.True_)
    found = lookup.Lookup(lambda: table.value)
    for size in range(10, 60):
        table.grow(table.size + 12)
        table.value[-12:] = chance.integers(size - 5, size=12)
        table.kept[chance.integers(table.size)] = False
        found.move(chance.choice(table.size, 4, replace=False), chance.integers(size, size=4))

        wanted = [-1, *chance.integers(size, size=3)]
        assert list(found.rows(wanted)) == list(np.flatnonzero(np.isin(table.value, wanted)))
        for chosen in (table.kept, table.value % 2 == 0, chance.random(table.size) < 0.05):
            counts = np.bincount(table.value[chosen], minlength=size)
            assert list(found.counts(chosen, size)) == list(counts)
