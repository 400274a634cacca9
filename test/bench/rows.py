"""PyIceberg's part in endurance_test.go: it prints the ids in a table whose bucket was copied to a folder."""

import json
import sys

from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO
from pyiceberg.table import StaticTable

FOLDER, METADATA = sys.argv[1:]


class CopiedBucket(PyArrowFileIO):
    """Reads each file from the folder, and never from S3."""

    def new_input(self, location: str) -> PyArrowFile:
        return super().new_input(f"{FOLDER}/{location.removeprefix('s3://')}")


table = StaticTable.from_metadata(METADATA, {"py-io-impl": "__main__.CopiedBucket"})
print(json.dumps(table.scan(selected_fields=("id",)).to_arrow()["id"].to_pylist()))
