"""A table with a random history."""

from pathlib import Path
from random import Random
from typing import Any

from columns import ID, Columns, Leaf, leaves, structs
from habits import Habit
from manifests import NEWEST
from model import Model, Written
from orders import Z_ORDER, random_order, transformed
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record
from values import FLOATS, edges, family, fits, transforms
from vectors import write_vectors

PATH_ID, POSITION_ID = 2147483546, 2147483545
POSITION_FIELDS = [
    {"id": PATH_ID, "name": "file_path", "type": "string", "required": True},
    {"id": POSITION_ID, "name": "pos", "type": "long", "required": True},
]
# A spec has one of each at most, since PyIceberg would declare the name twice in a manifest's schema.
NAMED_IN_AVRO = ("decimal", "fixed", "uuid")
# A table's format in each of its three eras, and after its last snapshot.
FORMATS = ["1111", "1122", "2222", "2222", "3333", "3333", "2233", "2333", "1233", "2223", "1223"]


class RandomTable(Model):
    def __init__(self, dice: Random, folder: Path) -> None:
        formats = [int(digit) for digit in dice.choice(FORMATS)]
        super().__init__(dice, folder, Columns(dice), formats[0], {h for h in Habit if dice.random() < 0.25})
        self.next_id = 0
        # PyIceberg reads no equality deletes, so most tables have none.
        self.may_delete_by_value = dice.random() < 0.35
        self.delete_keys: set[int] = set()
        self.change_spec()
        for era, self.history.version in enumerate(formats[:3]):
            if era:
                self.change()
            for _ in range(dice.randint(2, 3)):
                self.append()
            for _ in range(dice.choice([0, 1, 1, 2]) if self.history.version > 1 else 0):
                self.delete()
        self.history.version = formats[3]
        if dice.random() < 0.6:
            self.order = random_order(dice, self.columns)
        if dice.random() < 0.2:
            self.properties[Z_ORDER] = ",".join(term.leaf.name for term in random_order(dice, self.columns))
        # Then no file is small, and each that has enough deleted is rewritten alone.
        self.has_only_large_files = any(f.deleted for f in self.files) and dice.random() < 0.25
        if self.has_only_large_files:
            self.properties["write.target-file-size-bytes"] = "1"

    def change(self) -> None:
        # Few readers cope once an old spec has lost its column.
        specs = self.specs[-1:] if self.dice.random() < 0.1 else self.specs
        for _ in range(self.dice.randint(2, 5)):
            self.columns.change(self.delete_keys | {f["source-id"] for spec in specs for f in spec["fields"]})
        self.note_schema()
        if self.dice.random() < 0.4:
            self.change_spec()

    def change_spec(self) -> None:
        """Format 1 keeps the fields that it drops, as void ones."""
        used = [f for spec in self.specs for f in spec["fields"]]
        fields = (
            [f | {"transform": "void"} for f in self.specs[-1]["fields"]] if used and self.history.version == 1 else []
        )
        candidates = [leaf for leaf in self.columns.leaves() if leaf.id != ID]
        number = max([999, *(f["field-id"] for f in used)])
        kinds = {leaf.id: family(leaf.kind) for schema in self.schemas for leaf in leaves(schema["fields"])}
        sources: list[Leaf] = []
        for leaf in self.dice.sample(candidates, min(len(candidates), self.dice.choice([0, 1, 1, 2, 2, 3]))):
            taken = [kinds[f["source-id"]] for f in fields] + [kinds[other.id] for other in sources]
            if kinds[leaf.id] not in NAMED_IN_AVRO or kinds[leaf.id] not in taken:
                sources.append(leaf)
        for leaf in sources:
            number += 1
            transform = self.dice.choice(transforms(leaf.kind))
            name = self.dice.choice(["région", "日付"]) if Habit.FOREIGN_NAMES in self.habits else "p"
            fields.append({"source-id": leaf.id, "field-id": number, "name": f"{name}{number}", "transform": transform})
        if self.specs and fields == self.specs[-1]["fields"]:
            return
        self.specs.append({"spec-id": len(self.specs), "fields": fields})
        # Files keep coming to the same few partitions, so that there is something to merge.
        self.sources = [{leaf.id: self.source_value(leaf) for leaf in sources} for _ in range(3)]

    def source_value(self, leaf: Leaf) -> Any:
        required = any(f["id"] == leaf.id and f["required"] for fields in structs(self.schemas[-1]) for f in fields)
        transform = next(f["transform"] for f in reversed(self.specs[-1]["fields"]) if f["source-id"] == leaf.id)
        values = edges(leaf.kind)
        if transform.startswith("truncate"):
            values = [v for v in values if fits(leaf.kind, transformed(transform, leaf.kind, v))]
        return self.dice.choice(values + [None] * (0 if required else 2))

    def append(self) -> None:
        kinds, batches = {leaf.id: leaf.kind for leaf in self.columns.leaves()}, []
        for _ in range(self.dice.randint(1, 3)):
            sources = self.dice.choice(self.sources)
            partition = tuple(
                transformed(f["transform"], kinds.get(f["source-id"]), sources.get(f["source-id"]))
                for f in self.specs[-1]["fields"]
            )
            ids = range(self.next_id, self.next_id + self.dice.randint(1, 6))
            batches.append((partition, self.columns.new_rows(ids, sources)))
            self.next_id = ids.stop
        parent = self.history.snapshots[-1] if self.history.snapshots else {}
        self.add(batches, parent.get("sequence-number") if self.dice.random() < 0.2 else None)

    def delete(self) -> None:
        """It goes back to a file that has deletes more often than chance would."""
        target = self.dice.choice([f for f in self.files for _ in range(8 if f.deleted else 1)])
        neighbours = [f for f in self.files if f.shares_partition(target)]
        if self.may_delete_by_value and self.dice.random() < 0.5:
            return self.delete_by_value(target, neighbours)
        positions = {}
        for file in self.dice.choice([[target], neighbours, neighbours]):
            count = self.dice.choice([1, 1, self.dice.randint(1, len(file.rows))])
            positions[file.path] = self.dice.sample(range(len(file.rows)), count)
            file.deleted.update(positions[file.path])
            for at in file.deleted:
                self.live.pop(file.rows[at][ID], None)
        files = [f for f in neighbours if f.path in positions]
        if self.history.version > 2:
            return self.replace_vectors(files)
        rows = [{PATH_ID: path, POSITION_ID: at} for path in sorted(positions) for at in sorted(positions[path])]
        written = self.write(DataFileContent.POSITION_DELETES, target.partition, POSITION_FIELDS, rows)
        self.commit_deletes(files, "position deletes", [written], [])

    def replace_vectors(self, files: list[Written]) -> None:
        path = self.folder / "data" / f"{next(self.history.numbers)}.puffin"
        places, old = write_vectors(path, {f.path: f.deleted for f in files}), [f.vector for f in files if f.vector]
        for file in files:
            file.traits |= {"a vector that shares its file"} if len(files) > 1 else set()
            file.traits |= {"a vector that replaced another"} if file.vector else set()
            file.vector = DataFile.from_args(
                NEWEST,
                content=DataFileContent.POSITION_DELETES,
                file_path=path.as_uri(),
                file_format=FileFormat.PUFFIN,
                partition=Record(*file.partition),
                record_count=len(file.deleted),
                file_size_in_bytes=path.stat().st_size,
                referenced_data_file=file.path,
                content_offset=places[file.path][0],
                content_size_in_bytes=places[file.path][1],
            )
        self.commit_deletes(files, "a vector", [f.vector for f in files], old)

    def delete_by_value(self, target: Written, neighbours: list[Written]) -> None:
        key = self.dice.choice([k for k in self.columns.leaves() if len(k.path) == 1 and k.kind not in FLOATS])
        value = self.columns.value(self.dice.choice(target.rows), key)
        files = self.files if all(f["transform"] == "void" for f in target.spec["fields"]) else neighbours
        for row in (row for f in files for row in f.rows if self.columns.value(row, key) == value):
            self.live.pop(row[ID], None)
        fields = [f for f in self.columns.fields if f["id"] == key.id]
        written = self.write(DataFileContent.EQUALITY_DELETES, target.partition, fields, [{key.id: value}], [key.id])
        self.delete_keys.add(key.id)
        self.commit_deletes(neighbours, "equality deletes", [written], [])

    def commit_deletes(self, files: list[Written], trait: str, added: list[DataFile], removed: list[DataFile]) -> None:
        self.history.commit("delete", files[0].spec, added, removed)
        for file in files:
            file.traits |= {trait} | self.habits & {Habit.WRONG_CONTENT}
