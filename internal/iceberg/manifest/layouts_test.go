package manifest_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/test/rig"
)

type record = map[string]any

// avroFile writes records of a schema, and puts claimed in the header in its place, unless that is "".
func avroFile(t *testing.T, schema, claimed string, codec ocf.Codec, records ...record) []byte {
	t.Helper()
	parsed, err := avro.Parse(schema, avro.WithLaxNames(nil))
	rig.Must(t, err)
	options := []ocf.WriterOpt{ocf.WithSchema(schema), ocf.WithBlockCount(1)}
	if claimed != "" {
		options = append(options, ocf.WithSchema(claimed))
	}
	if codec != nil {
		options = append(options, ocf.WithCodec(codec))
	}
	var content bytes.Buffer
	w, err := ocf.NewWriter(&content, parsed, options...)
	rig.Must(t, err)
	for _, r := range records {
		rig.Must(t, w.Encode(r))
	}
	rig.Must(t, w.Close())
	return content.Bytes()
}

func entries(t *testing.T, content []byte, m manifest.Listed, spec metadata.Spec) (all []manifest.Entry) {
	t.Helper()
	rig.Must(t, manifest.Read(content, m, spec, manifest.WithStatistics, func(e *manifest.Entry) error {
		all = append(all, *e)
		return nil
	}))
	return all
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}

const plainSchema = `{"type":"record","name":"e","fields":[{"name":"status","type":"int","field-id":0},
	{"name":"data_file","field-id":2,"type":{"type":"record","name":"f","fields":[
		{"name":"file_path","type":"string","field-id":100},{"name":"record_count","type":"long","field-id":103},
		{"name":"equality_ids","type":{"type":"array","items":"int"},"field-id":135},
		{"name":"lower_bounds","field-id":125,"type":{"type":"array","items":{"type":"record","name":"kv","fields":[
			{"name":"key","type":"int","field-id":126},{"name":"value","type":"bytes","field-id":127}]}}}]}}]}`

func plainRecord() record {
	return record{"status": 1, "data_file": record{"file_path": "p", "record_count": 7, "equality_ids": []int32{3}, "lower_bounds": []record{{"key": 1, "value": []byte{0xff}}}}}
}

func TestEveryWritersLayoutGivesTheSameEntry(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plainSchema) }
	const more = `{"name":"later","type":["null",{"type":"map","values":"double"}],"default":null},{"name":"file_path"`
	for name, content := range map[string][]byte{
		"plain":             avroFile(t, plainSchema, "", nil, plainRecord()),
		"snappy":            avroFile(t, plainSchema, "", ocf.SnappyCodec(), plainRecord()),
		"zstandard":         avroFile(t, plainSchema, "", ocf.MustZstdCodec(nil, nil), plainRecord()),
		"all are nullable":  avroFile(t, with(`"int"`, `["null","int"]`, `"long"`, `["null","long"]`, `"string"`, `["null","string"]`, `"bytes"`, `["null","bytes"]`), "", nil, plainRecord()),
		"null comes last":   avroFile(t, with(`"long"`, `["long","null"]`), "", nil, plainRecord()),
		"a nullable record": avroFile(t, with(`{"type":"record","name":"f"`, `["null",{"type":"record","name":"f"`, `127}]}}}]}}]}`, `127}]}}}]}]}]}`), "", nil, plainRecord()),
		"ids are longs":     avroFile(t, with(`"items":"int"`, `"items":"long"`), "", nil, plainRecord()),
		"an unknown field":  avroFile(t, with(`{"name":"file_path"`, more), "", nil, plainRecord()),
		"no field ids":      avroFile(t, with(`"field-id"`, `"other"`), "", nil, plainRecord()),
		"other names":       avroFile(t, plainSchema, with(`"file_path"`, `"pfad ä"`, `"name":"f"`, `"name":"1 e"`, `"name":"kv"`, `"name":"e"`), nil, plainRecord()),
		"ids as text":       avroFile(t, plainSchema, with(`"file_path"`, `"x"`, `100`, `"100"`), nil, plainRecord()),
		"wrapped types":     avroFile(t, plainSchema, with(`"long"`, `{"type":{"type":"long"}},"default":"wrong"`), nil, plainRecord()),
	} {
		t.Run(name, func(t *testing.T) {
			want := manifest.Entry{Status: manifest.Added, SnapshotID: 9, SequenceNumber: 4, FileSequenceNumber: 4, File: manifest.File{
				Path: "p", Rows: 7, Partition: manifest.Partition{}, EqualityIDs: []int{3}, LowerBounds: manifest.ByColumn[string]{{Key: 1, Value: "\xff"}},
			}}
			same(t, []manifest.Entry{want}, entries(t, content, manifest.Listed{AddedBy: 9, SequenceNumber: 4}, metadata.Spec{}))
			paths, err := manifest.Files(content)
			rig.Must(t, err)
			same(t, []string{"p"}, paths)
		})
	}
}

func withPartition(fields string) string {
	return `{"type":"record","name":"e","fields":[{"name":"status","type":"int"},{"name":"data_file","type":{"type":"record","name":"f","fields":[
		{"name":"file_path","type":"string"},{"name":"partition","type":{"type":"record","name":"p","fields":[` + fields + `]}}]}}]}`
}

func partitionOf(t *testing.T, fields, claimed string, tuple record, types ...metadata.Primitive) manifest.Partition {
	t.Helper()
	var spec metadata.Spec
	for i, kind := range types {
		spec.Fields = append(spec.Fields, metadata.PartitionField{ID: 1000 + i, Transform: "identity", Type: kind})
	}
	content := avroFile(t, withPartition(fields), withPartition(claimed), nil, record{"status": 1, "data_file": record{"file_path": "p", "partition": tuple}})
	return entries(t, content, manifest.Listed{}, spec)[0].Partition
}

func TestAPartitionValueHasOneFormHoweverItWasStored(t *testing.T) {
	const id, unknown = "8f14e45f-ceea-467f-a0e6-0123456789ab", "unknown"
	decimal := metadata.Primitive{Kind: "decimal", Size: 9, Scale: 2}
	kind := func(name string) metadata.Primitive { return metadata.Primitive{Kind: name} }
	for _, c := range []struct {
		avro, logical string
		stored        any
		as            metadata.Primitive
		want          string
	}{
		{"int", "", 1, kind("date"), "01000000"},
		{"int", "date", 1, kind("date"), "01000000"},
		{"int", "", -1, kind("long"), "ffffffffffffffff"},
		{"long", "", 1, kind("int"), "01000000"},
		{"long", "", 1 << 40, kind("int"), unknown},
		{"long", "timestamp-millis", 1, kind("timestamptz"), "e803000000000000"},
		{"long", "local-timestamp-micros", 1, kind("timestamp_ns"), "e803000000000000"},
		{"long", "timestamp-nanos", 1, kind("timestamp"), unknown},
		{"long", "timestamp-millis", 1 << 62, kind("timestamp"), unknown},
		{"int", "date", 1, kind("timestamp"), "0060d71d14000000"},
		{"float", "", 1.5, kind("double"), "000000000000f83f"},
		{"double", "", 0.1, kind("float"), unknown},
		{"string", "uuid", id, kind("uuid"), strings.ReplaceAll(id, "-", "")},
		{"bytes", "decimal", []byte{0xff, 0xff, 0x80}, decimal, "80"},
		{"bytes", "", []byte{0, 0, 0x80}, decimal, "0080"},
		{"string", "", "12", decimal, unknown},
		{"string", "", "12", kind("int"), unknown},
		{"int", "", 1, metadata.Primitive{}, unknown},
	} {
		const field = `{"name":"a","field-id":1000,"type":{"type":%q,"logicalType":%q}}`
		v := partitionOf(t, fmt.Sprintf(field, c.avro, "none"), fmt.Sprintf(field, c.avro, c.logical), record{"a": c.stored}, c.as)[0]
		got := fmt.Sprintf("%x", v.Bytes)
		if v.Unknown {
			got = unknown
		}
		if got != c.want || v.Null {
			t.Errorf("%s %s %v as %s: got %+v, want %s", c.avro, c.logical, c.stored, c.as.Kind, v, c.want)
		}
	}
}

func TestPartitionFieldsAreFoundByIDAndElseByPosition(t *testing.T) {
	const fields = `{"name":"a","type":{"type":"fixed","name":"n","size":1},"field-id":%d},{"name":"b","type":"n","field-id":%d}`
	one := metadata.Primitive{Kind: "fixed", Size: 1}
	read := func(first, second int, types ...metadata.Primitive) manifest.Partition {
		written := fmt.Sprintf(fields, first, second)
		return partitionOf(t, written, written, record{"a": []byte("a"), "b": []byte("b")}, types...)
	}
	a, b := manifest.Value{Bytes: "a"}, manifest.Value{Bytes: "b"}
	same(t, manifest.Partition{b, a}, read(1001, 1000, one, one))
	same(t, manifest.Partition{a, b}, read(1001, 1002, one, one))
	same(t, manifest.Partition{a, {Unknown: true}, b}, read(1000, 1002, one, one, one))
}

func TestAManifestIsCutOnlyIfItsLengthAndItsCountsSaySo(t *testing.T) {
	whole := avroFile(t, plainSchema, "", nil, plainRecord(), plainRecord())
	marker := whole[len(whole)-16:]
	cut := whole[:bytes.LastIndex(whole[:len(whole)-16], marker)+16]
	read := func(content []byte, length int, added *int32) bool {
		m := manifest.Listed{Length: int64(length), AddedFiles: added, ExistingFiles: new(int32)}
		return manifest.Read(content, m, metadata.Spec{}, manifest.WithoutStatistics, func(*manifest.Entry) error { return nil }) == nil
	}
	two := new(int32(2))
	same(t, []bool{true, true, true}, []bool{read(whole, len(whole)+9, two), read(whole, 9, two), read(whole, len(whole), new(int32(5)))})
	same(t, []bool{false, false}, []bool{read(cut, len(whole), two), read(cut, len(whole), nil)})
}

func TestDamageToAnyByteNeverPanicsAndACutInsideABlockIsAnError(t *testing.T) {
	whole := avroFile(t, plainSchema, "", ocf.DeflateCodec(1), plainRecord())
	header := len(rig.WithoutBlocks(whole))
	for at := range whole {
		damaged := bytes.Clone(whole)
		damaged[at] ^= 0x55
		_ = manifest.Read(damaged, manifest.Listed{}, metadata.Spec{}, manifest.WithStatistics, func(*manifest.Entry) error { return nil })
		if _, err := manifest.Files(whole[:at]); (err == nil) != (at == header) {
			t.Errorf("cut to %d of %d bytes: %v", at, len(whole), err)
		}
	}
}

func TestASchemaThatNamesItselfIsRefused(t *testing.T) {
	const endless = `{"type":"record","name":"e","fields":[{"name":"a","type":["null","e"]},{"name":"b","type":["null","e"]}]}`
	if _, err := manifest.Files(avroFile(t, endless, "", nil)); err == nil || !strings.Contains(err.Error(), "too large or too deep") {
		t.Errorf("got %v", err)
	}
}

func TestRowIDsAreInheritedByLiveFilesThatHaveNone(t *testing.T) {
	spec := metadata.Spec{SchemaJSON: []byte("{}")}
	w, err := manifest.NewWriter(spec, 3, manifest.Data, 1)
	rig.Must(t, err)
	for _, e := range []manifest.Entry{
		{Status: manifest.Added, File: manifest.File{Rows: 5}},
		{Status: manifest.Existing, File: manifest.File{Rows: 7, FirstRowID: new(int64(3))}},
		{Status: manifest.Deleted, File: manifest.File{Rows: 11}},
		{Status: manifest.Existing, File: manifest.File{Rows: 13}},
	} {
		rig.Must(t, w.Add(&e))
	}
	content, m, err := w.Finish("m")
	rig.Must(t, err)
	m.FirstRowID = new(int64(100))
	var got []*int64
	for _, e := range entries(t, content, m, spec) {
		got = append(got, e.FirstRowID)
	}
	same(t, []*int64{new(int64(100)), new(int64(3)), nil, new(int64(105))}, got)
}
