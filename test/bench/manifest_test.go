//go:build integration

package bench

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"strconv"
	"sync"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// manifestSchema is that of format 2, for a table without partitions and files without statistics.
var manifestSchema = avro.MustParse(`{"type":"record","name":"manifest_entry","fields":[
	{"name":"status","type":"int","field-id":0},{"name":"snapshot_id","type":["null","long"],"default":null,"field-id":1},
	{"name":"sequence_number","type":["null","long"],"default":null,"field-id":3},
	{"name":"file_sequence_number","type":["null","long"],"default":null,"field-id":4},
	{"name":"data_file","field-id":2,"type":{"type":"record","name":"r2","fields":[
		{"name":"content","type":"int","field-id":134},{"name":"file_path","type":"string","field-id":100},
		{"name":"file_format","type":"string","field-id":101},
		{"name":"partition","type":{"type":"record","name":"r102","fields":[]},"field-id":102},
		{"name":"record_count","type":"long","field-id":103},{"name":"file_size_in_bytes","type":"long","field-id":104}]}}]}`)

type manifestEntry struct {
	Status       int32    `avro:"status"`
	Snapshot     *int64   `avro:"snapshot_id"`
	Sequence     *int64   `avro:"sequence_number"`
	FileSequence *int64   `avro:"file_sequence_number"`
	File         dataFile `avro:"data_file"`
}

type dataFile struct {
	Content   int32    `avro:"content"`
	Path      string   `avro:"file_path"`
	Format    string   `avro:"file_format"`
	Partition struct{} `avro:"partition"`
	Rows      int64    `avro:"record_count"`
	Bytes     int64    `avro:"file_size_in_bytes"`
}

// manifestOf returns a manifest that adds one file, and leaves its sequence numbers to be inherited.
func manifestOf(snapshot int64, file dataFile) ([]byte, error) {
	const added = 1
	var content bytes.Buffer
	w, err := ocf.NewWriter(&content, manifestSchema, ocf.WithCodec(uncompressed{ocf.DeflateCodec(1)}), ocf.WithMetadata(map[string][]byte{
		"schema": []byte(schema), "schema-id": []byte("0"), "partition-spec": []byte("[]"), "partition-spec-id": []byte("0"),
		"format-version": []byte("2"), "content": []byte("data"),
	}))
	if err != nil {
		return nil, err
	}
	err = errors.Join(w.Encode(&manifestEntry{Status: added, Snapshot: &snapshot, File: file}), w.Close())
	return content.Bytes(), err
}

// uncompressed is deflate at no cost. A file without a codec would do, but PyIceberg cannot read one.
type uncompressed struct{ ocf.Codec }

func (uncompressed) Compress(block []byte) ([]byte, error) { return storedBlock(block), nil }

// storedBlock returns under 64 KiB as deflate's last block, not compressed: a flag, a length and its complement.
func storedBlock(data []byte) []byte {
	size := uint16(len(data))
	return append([]byte{1, byte(size), byte(size >> 8), ^byte(size), ^byte(size >> 8)}, data...)
}

// listSchema is that of the format 2 lists which Serac writes.
var listSchema = sync.OnceValues(func() (avroSchema, error) {
	empty, err := manifest.List{FormatVersion: 2}.Encode(manifest.Owner{})
	if err != nil {
		return avroSchema{}, err
	}
	r, err := ocf.NewReader(bytes.NewReader(empty))
	if err != nil {
		return avroSchema{}, err
	}
	return avroSchema{r.Schema(), r.Metadata()["avro.schema"]}, r.Close()
})

type avroSchema struct {
	*avro.Schema
	text []byte
}

// syncBytes is the length of the marker that ends an Avro file's header and each of its blocks.
const syncBytes = 16

// listOf returns a manifest list: a header, a block with the added manifest, and the blocks of
// the parent's list, which it copies without unpacking them. parent is nil for a table's first.
func listOf(added manifest.Listed, parentID string, parent []byte) ([]byte, error) {
	schema, err := listSchema()
	if err != nil {
		return nil, err
	}
	marker, blocks := []byte(rand.Text()[:syncBytes]), []byte(nil)
	if parent != nil {
		var header []byte
		marker = parent[max(0, len(parent)-syncBytes):]
		header, blocks, _ = bytes.Cut(parent, marker)
		if !bytes.Contains(header, schema.text) || !bytes.Contains(header, []byte("deflate")) {
			return nil, errors.New("the parent's manifest list has another schema or codec")
		}
	}
	record, err := schema.Encode(&added)
	if err != nil {
		return nil, err
	}
	header := []string{
		"avro.schema", string(schema.text), "avro.codec", "deflate", "format-version", "2", "parent-snapshot-id", parentID,
		"snapshot-id", strconv.FormatInt(added.AddedBy, 10), "sequence-number", strconv.FormatInt(added.SequenceNumber, 10),
	}
	// Avro's numbers are Go's varints.
	list := binary.AppendVarint(append(make([]byte, 0, len(blocks)+4<<10), "Obj\x01"...), int64(len(header)/2))
	for _, text := range header {
		list = append(binary.AppendVarint(list, int64(len(text))), text...)
	}
	list = append(append(list, 0), marker...)
	packed := storedBlock(record)
	list = binary.AppendVarint(binary.AppendVarint(list, 1), int64(len(packed)))
	return append(append(append(list, packed...), marker...), blocks...), nil
}
