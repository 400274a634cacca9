"""Each job leaves every answer as it was. SERAC_FIDELITY_SEEDS, such as 7 or 100-500, chooses the tables."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pytest
from audit import audit
from columns import ID
from filters import Filter, random_filters
from habits import Habit
from lineage import Lineage
from model import TAG, Written
from orders import Z_ORDER
from readers import Answer, Java, PyIceberg
from server import ServedTable, call
from tables import RandomTable

USUAL_SEEDS = range(1, 25)
BOUNDS = [int(n) for n in os.environ.get("SERAC_FIDELITY_SEEDS", "").split("-") if n]
SEEDS = range(BOUNDS[0], BOUNDS[-1] + 1) if BOUNDS else USUAL_SEEDS
FILTERS = 10
FOUR_DAYS = 4 * 86_400
# Fewer tables than this say little about shares.
ENOUGH_SEEDS = 10
# The usual seeds, and any MANY_SEEDS, must have had a file with each of these compacted, in a table that Java reads.
MANY_SEEDS = 200
TRAITS = [
    *Habit,
    *["format 1", "format 2", "created in format 3", "row ids from an upgrade", "no row ids yet"],
    *["position deletes", "equality deletes", "a vector", "a vector that shares its file"],
    *["a vector that replaced another", "a vector and position deletes", "a vector and equality deletes"],
    *["deletes alone", "every row deleted", "an older sequence number than its snapshot's"],
    *["a sort order", "a z-order", "a z-order and a sort order", "a default date or time"],
]


@pytest.fixture(scope="module")
def seen() -> Iterator[Counter[str]]:
    """Fails a run whose jobs did nothing, or whose readers could not judge."""
    counts: Counter[str] = Counter()
    yield counts
    print(f"\n{dict(sorted(counts.items()))}")
    if counts["tables"] >= ENOUGH_SEEDS:
        for name in "removed-data-files", "removed-manifests", "removed-delete-files":
            assert counts[f"tables with {name}"] >= counts["tables"] / 5, name
        for name in "Java", "PyIceberg":
            assert counts[f"tables read by {name}"] >= counts["tables"] / 3, name
            assert counts[f"{name} right with rows"] >= counts[f"{name} scans"] / 2, name
    if counts["tables"] == len(SEEDS) and (SEEDS == USUAL_SEEDS or len(SEEDS) >= MANY_SEEDS):
        assert not [trait for trait in TRAITS if not counts[f"compacted with {trait}"]]


def compare(what: str, before: Answer, after: Answer, true: set[int]) -> None:
    """Readers have faults of their own, so an answer may change, but only by becoming right."""
    if isinstance(before, str):
        return
    assert not isinstance(after, str), f"{what} fails: {after}"
    assert not before.keys() & true - after.keys(), f"{what} lost rows"
    assert not after.keys() - before.keys() - true, f"{what} gained rows"
    for number, rows in after.items():
        assert rows == before.get(number, rows[:1]), f"{what} changed the row {number}"


def traits_of(model: RandomTable, file: Written) -> set[str]:
    first, last = ("first-row-id" in model.history.snapshots[at] for at in (0, -1))
    defaulted = [leaf for leaf in model.columns.leaves() if leaf.id in model.columns.defaults and len(leaf.path) == 1]
    holds = {
        f"format {model.history.version}": True,
        "created in format 3": first,
        "row ids from an upgrade": last and not first,
        "no row ids yet": model.history.version == 3 and not last,
        "a vector and position deletes": {"a vector", "position deletes"} <= file.traits,
        "a vector and equality deletes": {"a vector", "equality deletes"} <= file.traits,
        "deletes alone": model.has_only_large_files,
        "every row deleted": not any(row[ID] in model.live for row in file.rows),
        "a sort order": model.order and Z_ORDER not in model.properties,
        "a z-order": Z_ORDER in model.properties,
        "a z-order and a sort order": model.order and Z_ORDER in model.properties,
        "a default date or time": any(
            d.kind.startswith(("date", "time")) and d.id not in file.rows[0] for d in defaulted
        ),
    }
    return file.traits | {trait for trait in holds if holds[trait]}


class Trial:
    def __init__(self, seed: int, java: Java, seen: Counter[str]) -> None:
        readers = [java, PyIceberg()]
        self.dice, self.readers, self.seen = Random(seed), readers, seen
        self.model = model = RandomTable(self.dice, Path(os.environ["TABLES_FOLDER"]) / f"t{seed}")
        self.table = ServedTable.register(f"t{seed}", model.write_metadata())
        rows = [row for written in model.files for row in written.rows]
        sources = {f["source-id"] for spec in model.specs for f in spec["fields"]}
        self.filters = random_filters(self.dice, model.columns, rows, sources, FILTERS)
        self.answers = self.read()
        # PyIceberg reads no equality deletes, and Java no partition of the type fixed.
        self.readers = [r for r in readers if not isinstance(self.answers[r.name][0], str)]
        self.lineage = Lineage(java, model, self.table) if java in self.readers and model.history.version > 2 else None
        self.check_plans()

    def finds(self, wanted: Filter, signed_zeros: bool) -> set[int]:
        return wanted.finds(self.model.columns, self.model.live, signed_zeros)

    def read(self) -> dict[str, list[Answer]]:
        """The last of a reader's answers is the tag's."""
        at = self.table.metadata()
        return {r.name: r.scan(at, "main", self.filters) + r.scan(at, TAG, [Filter()]) for r in self.readers}

    def check_plans(self) -> None:
        self.places = places = audit(self.model, self.table.metadata())
        for wanted in self.filters:
            needed = {places[number] for number in self.finds(wanted, True) | self.finds(wanted, False)}
            assert needed <= self.table.planned_files(wanted.json()), f"Serac's plan for {wanted} lacks a file"

    def run(self, job: str) -> dict[str, int]:
        result = self.table.run(job)
        counts = result["counts"] or {}
        self.seen.update(f"tables with {name}" for name, count in counts.items() if count)
        before, self.answers = self.answers, self.read()
        for reader in self.readers:
            old, new = before[reader.name], self.answers[reader.name]
            assert old[-1] == new[-1], f"after {job}, {reader.name} reads the tag differently"
            for wanted, was, now in zip(self.filters, old, new, strict=False):
                true = self.finds(wanted, reader.signed_zeros)
                compare(f"after {job}, {reader.name}'s scan for {wanted}", was, now, true)
                verdict = "failed" if isinstance(now, str) else "wrong" if now.keys() != true else "right"
                self.seen.update([f"{reader.name} scans", f"{reader.name} {verdict}{' with rows' if true else ''}"])
        self.check_plans()
        if self.lineage:
            self.lineage.check(f"after {job}")
        assert not result.get("skipped") and "conflicts" not in counts, result
        return counts

    def check_compacted(self) -> list[Written]:
        """Returns the files that compaction has replaced, which must be all that were due."""
        files, left = self.model.files, set(self.places.values())
        for file in (f for f in files if f.path in left):
            if self.model.has_only_large_files:
                assert not file.vector, f"{file.path} stays, with its deleted rows"
            else:
                assert not file.deleted and sum(map(file.shares_partition, files)) == 1, f"{file.path} stays"
        return [f for f in files if f.path not in left]

    def append(self) -> None:
        history = self.model.history
        history.resume(call("GET", self.table.path)["metadata"])
        self.model.append()
        snapshot = history.snapshots[-1]
        self.table.move_main(snapshot["snapshot-id"], {"action": "add-snapshot", "snapshot": snapshot})


@pytest.mark.parametrize("seed", SEEDS)
def test_no_job_changes_an_answer(seed: int, java: Java, seen: Counter[str]) -> None:
    trial = Trial(seed, java, seen)
    seen.update(["tables", *(f"tables read by {reader.name}" for reader in trial.readers)])
    for job in trial.dice.sample(["compact", "manifests"], 2):
        trial.run(job)
    traits = {trait for file in trial.check_compacted() for trait in traits_of(trial.model, file)}
    seen.update(f"compacted with {trait}" for trait in traits if java in trial.readers)
    assert trial.run("expire")["expired-snapshots"] > 0

    stray = trial.model.folder / "data" / "stray.parquet"
    stray.write_bytes(b"of a commit that lost")
    for path in trial.model.folder.rglob("*"):
        os.utime(path, (time.time() - FOUR_DAYS,) * 2)
    trial.run("orphans")
    assert not stray.exists()

    if trial.lineage:
        trial.append()
        trial.lineage.check("after an append")
