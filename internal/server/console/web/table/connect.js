import { h } from "../dom.js";
import { engineSettings } from "../engines.js";
import { card, codeBlock } from "../widgets.js";

/**
 * @typedef {object} Reader How an engine names a table.
 * @property {(namespace: string[], name: string) => string} query
 * @property {(namespace: string[], name: string) => string | false} [obstacle] Why it cannot name this one.
 */

/** Python, Java and YAML all read a JSON string as JSON does. */
const literals = (/** @type {string[]} */ ...texts) => texts.map((text) => JSON.stringify(text)).join(", ");

/** @type {(quote: string, ...parts: string[]) => string} */
const select = (quote, ...parts) =>
  `SELECT * FROM serac.${parts.map((part) => quote + part.replaceAll(quote, quote + quote) + quote).join(".")} LIMIT 10;`;

/** @type {Reader["query"]} */
const standardSQL = (namespace, name) => select('"', namespace.join("."), name);

/** @type {Reader["query"]} */
const loadTable = (namespace, name) => `table = catalog.load_table((${literals(...namespace, name)}))`;

/** @param {string[]} namespace */
const dotInLevel = (namespace) =>
  namespace.some((level) => level.includes(".")) && "it would take the dot in a namespace's name for two levels";

/** @type {NonNullable<Reader["obstacle"]>} */
const trinoObstacle = (namespace, name) =>
  dotInLevel(namespace) ||
  ([...namespace, name].some((part) => part !== part.toLowerCase()) && "Trino turns every name into lower case");

/** @type {Record<string, Reader | undefined>} */
const READERS = {
  pyiceberg: { query: (namespace, name) => `${loadTable(namespace, name)}\nprint(table.scan(limit=10).to_arrow())` },
  polars: {
    query: (namespace, name) => `${loadTable(namespace, name)}\nprint(pl.scan_iceberg(table).head(10).collect())`,
  },
  daft: { query: (namespace, name) => `${loadTable(namespace, name)}\ndaft.read_iceberg(table).show(10)` },
  clickhouse: {
    query: (namespace, name) => select("`", [...namespace, name].join(".").replaceAll("\\", "\\\\")),
    obstacle: (namespace, name) =>
      dotInLevel(namespace) ||
      (name.includes(".") && "it would take the dot in its name for the end of the namespace") ||
      (/[^!-~]|[%?#/]/.test(name) && "ClickHouse puts a table's name into a URL without escaping it"),
  },
  java: {
    query: (namespace, name) => `Table table = catalog.loadTable(TableIdentifier.of(${literals(...namespace, name)}));`,
  },
  spark: {
    query: (namespace, name) => select("`", ...namespace, name),
    obstacle: (namespace, name) =>
      [...namespace, name].some((part) => /\$\{/.test(part)) &&
      "Spark SQL would take a part of the name for a variable",
  },
  flink: {
    query: (namespace, name) => select("`", namespace[0], name),
    obstacle: (namespace) =>
      namespace.length > 1 &&
      "a Flink catalog sees one level of namespaces. Set its base-namespace to the levels above this table's",
  },
  duckdb: { query: standardSQL, obstacle: dotInLevel },
  trino: { query: standardSQL, obstacle: trinoObstacle },
  dbt: {
    query: (namespace, name) =>
      [
        "sources:",
        "  - name: serac",
        "    database: serac",
        `    schema: ${literals(namespace.join("."))}`,
        "    quoting: {schema: true, identifier: true}",
        "    tables:",
        `      - name: ${literals(name)}`,
      ].join("\n"),
    obstacle: (namespace, name) =>
      trinoObstacle(namespace, name) ||
      ([...namespace, name].some((part) => /"|\{[{%#]/.test(part)) && "dbt would read a part of the name as code"),
  },
};

/** @param {import("./metadata.js").Visit} visit */
export async function connectTab({ place: { warehouse, namespace, name }, signal, onChange }) {
  onChange(async () => true);
  return card(
    "Connect an engine",
    engineSettings(warehouse, signal, ({ engine, title }) => {
      const reader = READERS[engine];
      const obstacle = reader?.obstacle?.(namespace, name);
      if (obstacle)
        return h("p", { class: "notice warn" }, `With these settings ${title} cannot name this table: ${obstacle}.`);
      return reader && [h("h3", null, "Then read this table"), codeBlock(reader.query(namespace, name))];
    }),
  );
}
