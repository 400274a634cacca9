package demo

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// writeDataFiles stores a file for each partition of each list of rows.
func (w *writer) writeDataFiles(ctx context.Context, spec metadata.Spec, lists [][]object) (files []manifest.File, _ error) {
	if len(spec.Fields) != len(w.partitioned) {
		return nil, errors.New("someone else has changed the table's partitioning")
	}
	schema := new(iceberg.Schema)
	if err := json.Unmarshal(spec.SchemaJSON, schema); err != nil {
		return nil, err
	}
	for _, list := range lists {
		byFolder := map[string][]object{}
		for _, row := range list {
			folder, _ := w.partitionOf(spec, row)
			byFolder[folder] = append(byFolder[folder], row)
		}
		for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
			rows := byFolder[folder]
			var content bytes.Buffer
			file, err := encodeRows(&content, schema, w.table.Properties(), rows)
			if err != nil {
				return nil, err
			}
			file.Path = fmt.Sprintf("%s/data/%s%s.parquet", w.table.Location(), folder, uuid.New())
			_, file.Partition = w.partitionOf(spec, rows[0])
			if err := createFile(ctx, file.Path, content.Bytes()); err != nil {
				return nil, err
			}
			files, w.rows[file.Path] = append(files, file), rows
		}
	}
	return files, nil
}

// partitionOf knows what the demo's tables are partitioned by: the day of a time, and a string.
func (w *writer) partitionOf(spec metadata.Spec, row object) (folder string, partition manifest.Partition) {
	for _, field := range spec.Fields {
		value := row[w.columns[field.SourceID-1].name]
		text := fmt.Sprint(value)
		stored := text
		if at, ok := value.(time.Time); ok {
			days := uint32(at.Sub(time.Unix(0, 0)) / day) //nolint:gosec // it is after 1970
			text, stored = at.Format(time.DateOnly), string(binary.LittleEndian.AppendUint32(nil, days))
		}
		folder, partition = folder+field.Name+"="+text+"/", append(partition, manifest.Value{Bytes: stored})
	}
	return folder, partition
}

// encodeRows takes from each row the columns that the schema has.
func encodeRows(out *bytes.Buffer, schema *iceberg.Schema, properties map[string]string, rows []object) (manifest.File, error) {
	columns, err := datafile.ArrowSchema(schema)
	if err != nil {
		return manifest.File{}, err
	}
	text, err := json.Marshal(rows)
	if err != nil {
		return manifest.File{}, err
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, columns, bytes.NewReader(text))
	if err != nil {
		return manifest.File{}, err
	}
	format, err := datafile.NewFormat(schema, properties, math.MaxInt64)
	if err != nil {
		return manifest.File{}, err
	}
	w, err := format.NewWriter(out)
	if err != nil {
		return manifest.File{}, err
	}
	if err := w.Write(batch); err != nil {
		return manifest.File{}, err
	}
	return w.Close()
}
