"""Gives each partition of a table one row, in one commit. Arguments: URI TABLE PARTITIONS."""

import sys

import pyarrow as pa
from pyiceberg.catalog.rest import RestCatalog

uri, name, count = sys.argv[1:]
rows = [{"writer": writer, "label": "seed"} for writer in range(int(count))]
RestCatalog("serac", uri=uri).load_table(name).append(pa.Table.from_pylist(rows))
