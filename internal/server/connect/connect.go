// Package connect writes the settings with which an engine reaches a catalog. The command
// line and the console show them, and test/engines runs them.
// It may import only the ground.
package connect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Auth is how a caller proves who it is.
type Auth string

// The ways to authenticate. The empty Auth is None.
const (
	None       Auth = "none"
	Credential Auth = "credential"
	Token      Auth = "token"
	SigV4      Auth = "sigv4"
)

// Settings hold no secret. An engine reads it from the command line's own variable if it
// can, and otherwise has a placeholder in braces.
const (
	credentialVariable = "SERAC_CREDENTIAL"
	tokenVariable      = "SERAC_TOKEN"
)

// Target is the catalog to reach.
type Target struct {
	URI string
	// Warehouse is empty for the default one.
	Warehouse string
	Auth      Auth
	// Region is the one to sign for with SigV4.
	Region  string
	Storage Storage
}

// Storage is how a warehouse's files are reached. Its zero value is Amazon S3, with keys of the engine's own.
type Storage struct {
	// Location is the warehouse's, for an engine that chooses its tables' locations itself.
	Location string
	// Local files are in a folder of the catalog's machine.
	Local bool
	// Vended says that the catalog hands out keys.
	Vended    bool
	Region    string
	Endpoint  string
	PathStyle bool
}

// StorageOf reads a warehouse's location and the defaults of its /v1/config.
func StorageOf(location string, defaults map[string]string) Storage {
	if strings.HasPrefix(location, "file:") {
		return Storage{Location: location, Local: true}
	}
	return Storage{
		Location:  location,
		Vended:    defaults["header.X-Iceberg-Access-Delegation"] == "vended-credentials",
		Region:    defaults["s3.region"],
		Endpoint:  defaults["s3.endpoint"],
		PathStyle: defaults["s3.path-style-access"] == "true",
	}
}

// Settings are what one engine is given.
type Settings struct {
	Engine   string `json:"engine"`
	Title    string `json:"title"`
	Language string `json:"language"`
	Text     string `json:"text"`
	// Notes say where the text goes, and what it leaves to the reader.
	Notes []string `json:"notes"`
}

type engine struct {
	name, title, language string
	write                 func(Target) (text string, notes []string)
}

var engines = []engine{
	{"pyiceberg", "PyIceberg", "python", pyIceberg},
	{"spark", "Spark", "properties", spark},
	{"duckdb", "DuckDB", "sql", duckDB},
	{"trino", "Trino", "properties", trino},
	{"flink", "Flink", "sql", flink},
	{"clickhouse", "ClickHouse", "sql", clickHouse},
	{"polars", "Polars", "python", polars},
	{"daft", "Daft", "python", daft},
	{"dlt", "dlt", "python", dlt},
	{"dbt", "dbt", "yaml", dbt},
	{"java", "Java", "properties", java},
}

// Engines returns the names that For takes.
func Engines() []string {
	names := make([]string, len(engines))
	for i, e := range engines {
		names[i] = e.name
	}
	return names
}

// For returns an engine's settings, with the target's text quoted for their language.
func For(name string, t Target) (Settings, error) {
	i := slices.IndexFunc(engines, func(e engine) bool { return e.name == name })
	if i < 0 {
		return Settings{}, fmt.Errorf("there are no settings for %q; choose one of %s", name, strings.Join(Engines(), ", "))
	}
	t.URI = strings.TrimRight(t.URI, "/")
	if t.Auth == "" {
		t.Auth = None
	}
	if err := t.check(); err != nil {
		return Settings{}, err
	}
	e := engines[i]
	text, notes := e.write(t)
	return Settings{Engine: e.name, Title: e.title, Language: e.language, Text: text, Notes: notes}, nil
}

func (t Target) check() error {
	switch {
	case t.URI == "":
		return errors.New("the catalog's URI is missing")
	case !slices.Contains([]Auth{None, Credential, Token, SigV4}, t.Auth):
		return fmt.Errorf("%q is not a way to authenticate", t.Auth)
	case t.Auth == SigV4 && t.Region == "":
		return errors.New("SigV4 needs the catalog's region")
	}
	for _, text := range []string{t.URI, t.Warehouse, t.Region, t.Storage.Region, t.Storage.Endpoint} {
		// Spark and Trino put a variable in the place of ${…}, and have no escape for it.
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) || strings.Contains(text, "${") {
			return fmt.Errorf("%q cannot be written into an engine's settings", text)
		}
	}
	return nil
}

// warehouseName is for an engine that must name one.
func (t Target) warehouseName() string { return cmp.Or(t.Warehouse, "default") }

func (t Target) tokenURL() string { return t.URI + "/v1/oauth/tokens" }

// filesNote says what an engine that follows the AWS SDK's habits needs to reach the files.
func (t Target) filesNote() string {
	switch {
	case t.Storage.Local:
		return "The tables' files are in a folder of the catalog's machine, so the engine must run there."
	case t.Storage.Vended:
		return "The catalog hands out the keys to each table's files."
	}
	return "The engine needs S3 keys of its own, which it takes from the usual AWS settings."
}

// variableNotes say which variable an engine reads its secret from.
func (t Target) variableNotes() []string {
	return t.secretNotes("Set "+credentialVariable+" to a principal's ID:SECRET where the engine runs.",
		"Set "+tokenVariable+" to a bearer token where the engine runs.")
}

// placeholderNotes say what to fill in for an engine that reads no variable.
func (t Target) placeholderNotes() []string {
	return t.secretNotes("Replace {ID} and {SECRET} with a principal's.", "Replace {TOKEN} with a bearer token.")
}

func (t Target) secretNotes(credential, token string) []string {
	switch t.Auth {
	case Credential:
		return []string{credential}
	case Token:
		return []string{token + " It is not renewed, so a long job needs a credential instead."}
	case SigV4:
		return []string{"Requests are signed with the engine's AWS identity, which needs the stack's caller policy."}
	default:
		return nil
	}
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
