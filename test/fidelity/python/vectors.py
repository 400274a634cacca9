"""Writes deletion vectors into a Puffin file, as the specification lays them out."""

import json
import struct
import zlib
from pathlib import Path

from pyroaring import BitMap

PUFFIN_MAGIC, VECTOR_MAGIC = b"PFA1", bytes.fromhex("d1d33964")
ROW_POSITION_ID = 2147483645


def write_vectors(path: Path, deleted: dict[str, set[int]]) -> dict[str, tuple[int, int]]:
    """Takes the positions of each data file. Returns the offset and the length of its vector."""
    content, blobs = PUFFIN_MAGIC, []
    for data_file, positions in deleted.items():
        bitmap = BitMap(positions)
        bitmap.run_optimize()
        vector = VECTOR_MAGIC + struct.pack("<qi", 1, 0) + bitmap.serialize()
        blob = struct.pack(">i", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
        blobs.append(
            {
                "type": "deletion-vector-v1",
                "fields": [ROW_POSITION_ID],
                "snapshot-id": -1,
                "sequence-number": -1,
                "offset": len(content),
                "length": len(blob),
                "properties": {"referenced-data-file": data_file, "cardinality": str(len(positions))},
            }
        )
        content += blob
    footer = json.dumps({"blobs": blobs}).encode()
    path.write_bytes(content + PUFFIN_MAGIC + footer + struct.pack("<ii", len(footer), 0) + PUFFIN_MAGIC)
    return {name: (blob["offset"], blob["length"]) for name, blob in zip(deleted, blobs, strict=True)}
