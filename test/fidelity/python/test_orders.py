"""Sorting that the random tables are too few and too small to show."""

import os
from pathlib import Path
from random import Random

import pytest
from audit import audit
from columns import ID, Columns
from filters import Filter
from lineage import Lineage
from model import Model
from orders import Z_ORDER, Term
from readers import Java
from server import ServedTable
from values import PRIMITIVES, edges, transforms

# A file can end only after a batch, which has up to 4,096 rows.
MANY_ROWS = 9000


def flat_table(dice: Random, name: str, kinds: list[str], version: int) -> Model:
    columns = Columns(dice)
    numbers = [next(columns.ids) for _ in kinds]
    columns.fields[1:] = [
        {"id": n, "name": f"c{n}", "type": kind, "required": False} for n, kind in zip(numbers, kinds, strict=True)
    ]
    model = Model(dice, Path(os.environ["TABLES_FOLDER"]) / name, columns, version, set())
    model.specs.append({"spec-id": 0, "fields": []})
    return model


def fill(model: Model, files: int, rows: int) -> None:
    """Each file has values from all over a column's range."""
    pools = {leaf.id: [None, *edges(leaf.kind)] for leaf in model.columns.leaves()}
    for start in range(0, files * rows, rows):
        ids = range(start, start + rows)
        model.add([((), [{**{k: model.dice.choice(v) for k, v in pools.items()}, ID: n} for n in ids])])


@pytest.mark.parametrize("kind", sorted(set(PRIMITIVES)))
def test_every_transform_sorts_as_pyicebergs_does(kind: str) -> None:
    dice, name = Random(kind), "sorted_" + "".join(filter(str.isalnum, kind))
    model = flat_table(dice, name, [kind], 2)
    fill(model, 2, 50)
    table, (number, leaf) = ServedTable.register(name, model.write_metadata()), model.columns.leaves()
    for transform in sorted({*transforms(kind)} | ({"bucket[1009]"} if "bucket[3]" in transforms(kind) else set())):
        # The second term shows where the first must have ties.
        model.order = [Term.random(dice, leaf, transform), Term.random(dice, number, "identity")]
        table.move_main(
            model.history.snapshots[-1]["snapshot-id"],
            {"action": "add-sort-order", "sort-order": {"order-id": 1, "fields": [t.json() for t in model.order]}},
            {"action": "set-default-sort-order", "sort-order-id": -1},
        )
        assert table.run("compact")["counts"]["removed-data-files"] == 2
        assert audit(model, table.metadata()).keys() == model.live.keys()


@pytest.mark.parametrize("order", ["few keys", "many keys", "z-order"])
def test_a_partition_that_is_larger_than_the_target_becomes_several_files(order: str, java: Java) -> None:
    dice, name = Random(order), "large_" + order[:1]
    model = flat_table(dice, name, ["boolean", "double", "timestamptz"], 3)
    fill(model, 30, MANY_ROWS // 30)
    number, flag, *others = model.columns.leaves()
    terms = [flag] if order == "few keys" else [*others, number]
    model.order = [Term.random(dice, leaf, "identity" if leaf in (flag, number) else None) for leaf in terms]
    if order == "z-order":
        model.properties[Z_ORDER] = ",".join(leaf.name for leaf in others)
    largest = max(Path(file.path.removeprefix("file://")).stat().st_size for file in model.files)
    model.properties |= {
        "write.target-file-size-bytes": str(2 * largest),
        "write.parquet.row-group-limit": "1000",
        "write.parquet.page-size-bytes": "4096",
        "write.parquet.page-row-limit": "500",
    }
    table = ServedTable.register(name, model.write_metadata())
    before, lineage = java.scan(table.metadata(), "main", [Filter()]), Lineage(java, model, table)

    counts = table.run("compact")["counts"]
    assert counts["removed-data-files"] == 30 and counts["added-data-files"] > 1
    assert audit(model, table.metadata()).keys() == model.live.keys() == before[0].keys()
    assert java.scan(table.metadata(), "main", [Filter()]) == before
    lineage.check("after compact")
