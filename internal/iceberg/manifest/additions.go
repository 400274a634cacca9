package manifest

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
