"""Have one Spark rewrite tables in turn, and print the seconds that each call took.

Usage: spark_rewrite.py URI JARS NAME_STRATEGY...
"""

import json
import sys
import time

from pyspark.sql import SparkSession

uri, jars, *tables = sys.argv[1:]
spark = SparkSession.builder.config(
    map={
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": f"{jars}/*",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.serac": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.serac.type": "rest",
        "spark.sql.catalog.serac.uri": uri,
    }
).getOrCreate()

seconds = {}
for table in tables:
    strategy, started = table.rpartition("_")[2], time.monotonic()
    spark.sql(f"CALL serac.system.rewrite_data_files(table => '{table}', strategy => '{strategy}')").collect()
    seconds[table] = time.monotonic() - started
print(json.dumps(seconds))
