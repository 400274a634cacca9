// Package manifest reads which files Iceberg's manifest lists and manifests name, and writes lists.
//
// It exists beside iceberg-go because the API functions need it, and must start
// without that library. It does no I/O, and no work until it is called.
//
// It may import the ground.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// MaxBytes bounds a manifest list or a manifest. Writers aim at 8 MB.
const MaxBytes = 128 << 20

// deleted is the status of an entry that only records a file's removal.
const deleted = 2

// Named is as much of a list's entry as it takes to follow it, and to notice damage.
type Named struct {
	Path string `avro:"manifest_path"`
	// Length is 0 if the list does not say.
	Length int64 `avro:"manifest_length"`
	// The counts are nil if the list does not say. Java called them by the old names until 1.4.
	Added       *int64 `avro:"added_files_count"`
	Existing    *int64 `avro:"existing_files_count"`
	OldAdded    *int64 `avro:"added_data_files_count"`
	OldExisting *int64 `avro:"existing_data_files_count"`
}

// Names returns the entries of a manifest list. Unlike ReadList, which is for a list that is
// to be written again, it passes over fields that it does not know.
func Names(list []byte) (all []Named, err error) {
	const optional = `"type":["null","long"],"default":null`
	const schema = `{"type":"record","name":"manifest_file","fields":[{"name":"manifest_path","type":"string"},
		{"name":"manifest_length","type":"long","default":0},
		{"name":"added_files_count",` + optional + `},{"name":"existing_files_count",` + optional + `},
		{"name":"added_data_files_count",` + optional + `},{"name":"existing_data_files_count",` + optional + `}]}`
	err = each(list, fieldsOf(schema), func(m Named) { all = append(all, m) })
	return all, err
}

// Manifests returns the manifests that a manifest list names.
func Manifests(list []byte) (paths []string, err error) {
	all, err := Names(list)
	for _, m := range all {
		paths = append(paths, m.Path)
	}
	return paths, err
}

// Files returns the data and delete files that are live in a manifest.
func Files(manifest []byte) (paths []string, err error) {
	type entry struct {
		Status int `avro:"status"`
		File   struct {
			Path string `avro:"file_path"`
		} `avro:"data_file"`
	}
	const schema = `{"type":"record","name":"manifest_entry","fields":[{"name":"status","type":"int"},
		{"name":"data_file","type":{"type":"record","name":"r2","fields":[{"name":"file_path","type":"string"}]}}]}`
	err = each(manifest, fieldsOf(schema), func(e entry) {
		if e.Status != deleted {
			paths = append(paths, e.File.Path)
		}
	})
	return paths, err
}

// projection chooses, given a file's header, the fields to decode.
type projection = func(*ocf.Reader) (*avro.Schema, error)

// each decodes the wanted fields of every record, and skips the others.
func each[T any](content []byte, wanted projection, visit func(T)) error {
	// Partition fields are named after columns, and not every writer makes those fit Avro's rules.
	records, err := ocf.NewReader(bytes.NewReader(content), ocf.WithSchemaOpts(avro.WithLaxNames(nil)), ocf.WithReaderSchemaFunc(wanted))
	if err != nil {
		return fmt.Errorf("not a manifest file: %w", err)
	}
	defer records.Close()
	for {
		var record T
		if err := records.Decode(&record); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("damaged manifest file: %w", err)
		}
		visit(record)
	}
}

// fieldsOf projects on a schema, whose records get the writer's names for them. Avro matches
// records by name, and Iceberg leaves those to each writer.
func fieldsOf(schema string) projection {
	return func(r *ocf.Reader) (*avro.Schema, error) {
		parsed, err := avro.Parse(schema)
		if err != nil {
			return nil, err
		}
		root := parsed.Root()
		rename(root, r.Schema().Root())
		return root.Schema()
	}
}

func rename(wanted, written *avro.SchemaNode) {
	if len(wanted.Fields) == 0 || written.Name == "" {
		return
	}
	wanted.Name, wanted.Namespace = written.Name, written.Namespace
	for i := range wanted.Fields {
		for j := range written.Fields {
			if wanted.Fields[i].Name == written.Fields[j].Name {
				rename(&wanted.Fields[i].Type, &written.Fields[j].Type)
			}
		}
	}
}

// added is the status of an entry whose file is new in the manifest's snapshot.
const added = 1

// Additions is what a manifest holds, for one that is to move to another place in a table's history.
type Additions struct {
	Files, Records, Bytes int64
	// Movable says that every entry adds an unencrypted data file in the given snapshot, and
	// inherits its sequence numbers and its row ids from the manifest list.
	Movable bool
}

// AdditionsOf reads a manifest that is said to be a snapshot's own.
func AdditionsOf(manifest []byte, snapshotID int64) (Additions, error) {
	type entry struct {
		Status       int    `avro:"status"`
		Snapshot     *int64 `avro:"snapshot_id"`
		Sequence     *int64 `avro:"sequence_number"`
		FileSequence *int64 `avro:"file_sequence_number"`
		File         struct {
			Content  int     `avro:"content"`
			Records  int64   `avro:"record_count"`
			Bytes    int64   `avro:"file_size_in_bytes"`
			Key      *[]byte `avro:"key_metadata"`
			FirstRow *int64  `avro:"first_row_id"`
		} `avro:"data_file"`
	}
	const optional = `"type":["null","long"],"default":null`
	const schema = `{"type":"record","name":"manifest_entry","fields":[{"name":"status","type":"int"},
		{"name":"snapshot_id",` + optional + `},{"name":"sequence_number",` + optional + `},{"name":"file_sequence_number",` + optional + `},
		{"name":"data_file","type":{"type":"record","name":"r2","fields":[{"name":"content","type":"int","default":0},
			{"name":"record_count","type":"long"},{"name":"file_size_in_bytes","type":"long"},
			{"name":"key_metadata","type":["null","bytes"],"default":null},{"name":"first_row_id",` + optional + `}]}}]}`
	all := Additions{Movable: true}
	err := each(manifest, fieldsOf(schema), func(e entry) {
		all.Files, all.Records, all.Bytes = all.Files+1, all.Records+e.File.Records, all.Bytes+e.File.Bytes
		all.Movable = all.Movable && e.Status == added && (e.Snapshot == nil || *e.Snapshot == snapshotID) &&
			e.Sequence == nil && e.FileSequence == nil && e.File.FirstRow == nil &&
			e.File.Content == 0 && e.File.Key == nil && e.File.Records >= 0 && all.Records >= 0
	})
	return all, err
}
