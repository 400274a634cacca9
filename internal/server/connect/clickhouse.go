package connect

import (
	"fmt"
	"strings"
)

func clickHouse(t Target) (string, []string) {
	if t.Auth == SigV4 {
		const cannot = "ClickHouse cannot sign its requests for API Gateway."
		return "-- " + cannot + "\n", []string{cannot + " It needs a catalog that takes a credential or a token."}
	}
	notes := []string{"Run this in ClickHouse or chdb. A table's name includes its namespace: serac.`db.t`."}
	engine := clickHouseString(t.URI + "/v1")
	settings := []string{"catalog_type = 'rest'", "warehouse = " + clickHouseString(t.warehouseName())}
	switch t.Auth {
	case Credential:
		settings = append(settings, "catalog_credential = '{ID}:{SECRET}'", "oauth_server_uri = "+clickHouseString(t.tokenURL()))
	case Token:
		settings = append(settings, "auth_header = 'Authorization: Bearer {TOKEN}'")
	}
	if !t.Storage.Vended {
		settings = append(settings, "vended_credentials = false")
	}
	if t.Storage.Endpoint != "" {
		settings = append(settings, "storage_endpoint = "+clickHouseString(strings.TrimRight(t.Storage.Endpoint, "/")+"/"))
	}
	switch {
	case t.Storage.Local:
		notes = append(notes, t.filesNote(), "That folder must be inside ClickHouse's user_files_path, or chdb's working directory.")
	case t.Storage.Vended:
		notes = append(notes, t.filesNote(), "With those keys ClickHouse 26.11 cannot CREATE TABLE, so create its tables with another engine.")
	default:
		engine += ", '{ACCESS_KEY}', '{SECRET_KEY}'"
		notes = append(notes, "Replace {ACCESS_KEY} and {SECRET_KEY} with S3 keys.")
	}
	return fmt.Sprintf(`SET allow_database_iceberg = 1, allow_insert_into_iceberg = 1;
CREATE DATABASE serac ENGINE = DataLakeCatalog(%s)
SETTINGS
    %s;
`, engine, strings.Join(settings, ",\n    ")), append(notes, t.placeholderNotes()...)
}

// clickHouseString allows for the backslash, which is an escape there.
func clickHouseString(text string) string { return sqlString(strings.ReplaceAll(text, `\`, `\\`)) }
