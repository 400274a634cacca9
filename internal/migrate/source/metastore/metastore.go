// Package metastore holds what Hive, Glue and Iceberg's DynamoDB catalog have in
// common: a table's parameters say what it is and where its metadata lies.
//
// It may import other packages of migrate, catalog and the ground.
package metastore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/source"
)

// MetadataLocation is the parameter that names a table's metadata file.
const MetadataLocation = "metadata_location"

// ErrGone is Pointer's answer for an entry that was dropped or renamed at the source.
var ErrGone = errors.New("the source no longer has it")

// Entry reads a table's parameters. hiveType is Hive's own word, such as EXTERNAL_TABLE.
func Entry(namespace []string, name, hiveType string, parameters map[string]string) source.Entry {
	e := source.Entry{Namespace: namespace, Name: name, Kind: journal.Table}
	format := strings.ToLower(parameters["table_type"])
	if format == "iceberg-view" || hiveType == "VIRTUAL_VIEW" {
		e.Kind = journal.View
	}
	switch {
	case format == "iceberg", format == "iceberg-view":
		e.MetadataLocation = parameters[MetadataLocation]
		if e.MetadataLocation == "" {
			e.Skip = "has no " + MetadataLocation
		}
	case e.Kind == journal.View:
		e.Skip = "not an Iceberg view"
	case format == "delta", strings.EqualFold(parameters["spark.sql.sources.provider"], "delta"):
		e.Skip = "a Delta table; with UniForm, import its folder as delta+s3://"
	default:
		e.Skip = source.ErrNotIceberg.Error()
	}
	return e
}

// Pointer answers a question about one entry with what was found under its name, if anything was.
func Pointer(asked source.Entry, found ...source.Entry) (string, error) {
	switch {
	case len(found) == 0:
		return "", ErrGone
	case found[0].Skip != "":
		return "", fmt.Errorf("%w: %s", source.ErrNotIceberg, found[0].Skip)
	case asked.Kind != found[0].Kind:
		return "", fmt.Errorf("%w: the name is now a %s's", ErrGone, found[0].Kind)
	}
	return found[0].MetadataLocation, nil
}

// Levels splits a namespace that is stored with dots. The empty one has no level.
func Levels(dotted string) []string {
	if dotted == "" {
		return nil
	}
	return strings.Split(dotted, ".")
}
