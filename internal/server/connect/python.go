package connect

import (
	"cmp"
	"fmt"
)

// These engines reach the catalog through PyIceberg. Go's %q makes a string literal that Python reads alike.

const importOS = "import os\n\n"

// pyLogin returns the entries of a dictionary of PyIceberg's properties that authenticate.
func pyLogin(t Target) string {
	switch t.Auth {
	case Credential:
		return fmt.Sprintf(`"credential": os.environ[%q], "oauth2-server-uri": %q`, credentialVariable, t.tokenURL())
	case Token:
		return fmt.Sprintf(`"token": os.environ[%q]`, tokenVariable)
	case SigV4:
		return fmt.Sprintf(`"rest.sigv4-enabled": "true", "rest.signing-name": "execute-api", "rest.signing-region": %q`, t.Region)
	default:
		return ""
	}
}

// pyCatalog imports PyIceberg and assigns `catalog`.
func pyCatalog(t Target) string {
	var login, arguments string
	if t.Warehouse != "" {
		arguments = fmt.Sprintf(", warehouse=%q", t.Warehouse)
	}
	switch t.Auth {
	case Credential:
		login, arguments = "login = {"+pyLogin(t)+"}\n", arguments+", **login"
	case Token:
		arguments += fmt.Sprintf(", token=os.environ[%q]", tokenVariable)
	case SigV4:
		login, arguments = "signing = {"+pyLogin(t)+"}\n", arguments+", **signing"
	}
	return fmt.Sprintf(`from pyiceberg.catalog import load_catalog

%scatalog = load_catalog("serac", type="rest", uri=%q%s)
`, login, t.URI, arguments)
}

// pyImports is what pyLogin needs.
func pyImports(t Target) string {
	if t.Auth == Credential || t.Auth == Token {
		return importOS
	}
	return ""
}

// pyNotes say how to install PyIceberg after some packages, then more, and last where the secret comes from.
func pyNotes(t Target, packages string, more ...string) []string {
	extras := "pyarrow,pyiceberg-core"
	if t.Auth == SigV4 {
		extras += ",rest-sigv4"
	}
	notes := append([]string{"Install it with pip install " + packages + `"pyiceberg[` + extras + `]".`}, more...)
	return append(notes, t.variableNotes()...)
}

func pyIceberg(t Target) (string, []string) {
	return pyImports(t) + pyCatalog(t), pyNotes(t, "", t.filesNote())
}

func polars(t Target) (string, []string) {
	return pyImports(t) + "import polars as pl\n" + pyCatalog(t), pyNotes(t, `"polars[iceberg]" `,
		`Give catalog.load_table("db.t") to pl.scan_iceberg to read, and to a LazyFrame's sink_iceberg to write.`, t.filesNote())
}

func daft(t Target) (string, []string) {
	// Daft reports as it is imported.
	const imports = importOS + `os.environ.setdefault("DAFT_ANALYTICS_ENABLED", "0")` + "\n\nimport daft\n"
	return imports + pyCatalog(t), pyNotes(t, "daft ",
		`Give catalog.load_table("db.t") to daft.read_iceberg to read, and to a DataFrame's write_iceberg to write.`, t.filesNote())
}

func dlt(t Target) (string, []string) {
	packages := "dlt "
	notes := []string{`Give destination to dlt.pipeline, and table_format="iceberg" to its run. A dataset becomes a namespace.`}
	if t.Storage.Local {
		notes = append(notes, t.filesNote(), "dlt fails on a local folder that it did not make, so give it a dataset of its own.")
	} else {
		packages = `"dlt[s3]" `
		notes = append(notes, "dlt keeps its own state under bucket_url, so it needs S3 keys of its own, which it takes from the usual AWS settings.")
	}
	if t.Storage.Location == "" {
		notes = append(notes, "Replace {LOCATION} with the warehouse's location.")
	}

	// dlt refuses settings that name no warehouse.
	catalog := fmt.Sprintf(`    "type": "rest", "uri": %q, "warehouse": %q,`+"\n", t.URI, t.warehouseName())
	if entries := pyLogin(t); entries != "" {
		catalog += "    " + entries + ",\n"
	}
	// So a table lies in its namespace's folder. Anywhere else in the warehouse, creating it needs `manage`.
	destination := fmt.Sprintf("bucket_url=%q", cmp.Or(t.Storage.Location, "{LOCATION}"))
	if t.Storage.Endpoint != "" {
		destination += fmt.Sprintf(`, credentials={"endpoint_url": %q}`, t.Storage.Endpoint)
	}
	return fmt.Sprintf(importOS+`import dlt

os.environ.setdefault("RUNTIME__DLTHUB_TELEMETRY", "false")
dlt.secrets["iceberg_catalog.iceberg_catalog_config"] = {
%s}
destination = dlt.destinations.filesystem(%s)
`, catalog, destination), pyNotes(t, packages, notes...)
}
