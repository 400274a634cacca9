"""Has Java judge the row lineage of a format 3 table."""

from columns import ID
from model import Model
from readers import Java
from server import ServedTable, call


class Lineage:
    def __init__(self, java: Java, model: Model, table: ServedTable) -> None:
        self.java, self.model, self.table = java, model, table
        self.row_ids: dict[int, int] = {}
        self.check("before the jobs")

    def check(self, when: str) -> None:
        """Every row has an id from the first snapshot of format 3 on. It keeps that, and its sequence number."""
        loaded = call("GET", self.table.path)
        metadata, found = loaded["metadata"], self.java.lineage(loaded["metadata-location"])
        head = next(s for s in metadata["snapshots"] if s["snapshot-id"] == metadata["current-snapshot-id"])
        if "first-row-id" not in head:
            assert set(found.values()) <= {(None, None)}
            return
        sequences = {row[ID]: file.sequence for file in self.model.files for row in file.rows}
        assert found.keys() >= self.model.live.keys(), f"{when}, rows are missing"
        for number, (sequence, row_id) in found.items():
            assert sequence == sequences[number], f"{when}, the row {number} has another sequence number"
            assert row_id is not None and row_id < metadata["next-row-id"], f"{when}, the row {number} has no id yet"
            assert row_id == self.row_ids.setdefault(number, row_id), f"{when}, the row {number} has another id"
        assert len(set(self.row_ids.values())) == len(self.row_ids), f"{when}, two rows have one id"
