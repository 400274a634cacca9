package manifest

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// Partition has a value for each field of a file's spec.
type Partition []Value

// Value is one of a Partition. Equal values are ==, whichever writer typed them and whether or not their column was widened since.
type Value struct {
	// Bytes are in Iceberg's form for single values, for the field's type in the spec.
	Bytes string
	// Unknown says that the manifest lacks the field, or has no value of its type there. That is not Null.
	Null, Unknown bool
}

// Known reports whether no value is Unknown.
func (p Partition) Known() bool {
	return !slices.ContainsFunc(p, func(v Value) bool { return v.Unknown })
}

// Key is the same for equal partitions of one spec.
func (p Partition) Key() string {
	var key []byte
	for _, v := range p {
		switch {
		case v.Unknown:
			key = append(key, '?')
		case v.Null:
			key = append(key, '-')
		default:
			key = append(append(strconv.AppendInt(key, int64(len(v.Bytes)), 10), ':'), v.Bytes...)
		}
	}
	return string(key)
}

// tupleReader turns one manifest's partition records into partitions of a spec.
type tupleReader struct {
	spec metadata.Spec
	// For each of the spec's fields, names has that of its decoded value, or "", and logical the writer's logical type.
	names, logical []string
}

// newTupleReader goes by field ids. Some writers number the fields in their own way, and then it goes by position, as PyIceberg does.
func newTupleReader(spec metadata.Spec, written []avroField) tupleReader {
	r := tupleReader{spec, make([]string, len(spec.Fields)), make([]string, len(spec.Fields))}
	places := make([]int, len(spec.Fields))
	for i, f := range spec.Fields {
		places[i] = slices.IndexFunc(written, func(w avroField) bool { return w.id == f.ID })
	}
	byPosition := slices.Contains(places, -1) && len(written) == len(places)
	for i, place := range places {
		if byPosition {
			place = i
		}
		if place >= 0 {
			r.names[i], r.logical[i] = fmt.Sprint("p", place), written[place].nonNull().logical
		}
	}
	return r
}

func (r tupleReader) read(tuple map[string]any) Partition {
	p := make(Partition, len(r.spec.Fields))
	for i, f := range r.spec.Fields {
		switch stored, present := tuple[r.names[i]]; {
		case f.Transform == "void", present && stored == nil:
			p[i].Null = true
		default:
			content, ok := bytesOf(stored, r.logical[i], f.Type)
			p[i] = Value{Bytes: content, Unknown: !ok}
		}
	}
	return p
}

// bytesOf is not ok unless what Avro stored is exactly a value of the type.
func bytesOf(stored any, logical string, t metadata.Primitive) (_ string, ok bool) {
	switch v := stored.(type) {
	case bool:
		if v && t.Kind == "boolean" {
			return "\x01", true
		} else if t.Kind == "boolean" {
			return "\x00", true
		}
	case int32:
		return integerBytes(int64(v), logical, t)
	case int64:
		return integerBytes(v, logical, t)
	case float32:
		return floatBytes(float64(v), t)
	case float64:
		return floatBytes(v, t)
	case []byte:
		return binaryBytes(string(v), t)
	case string:
		if t.Kind != "decimal" {
			return binaryBytes(v, t)
		}
	}
	return "", false
}

// nanosIn returns the length of the unit in which a logical type of Avro counts, or 0.
func nanosIn(logical string) int64 {
	switch _, unit, _ := strings.Cut(strings.TrimPrefix(logical, "local-"), "-"); cmp.Or(unit, logical) {
	case "date":
		return 24 * 60 * 60 * 1e9
	case "millis":
		return 1e6
	case "micros":
		return 1e3
	case "nanos":
		return 1
	}
	return 0
}

func integerBytes(n int64, logical string, t metadata.Primitive) (string, bool) {
	switch {
	case (t.Kind == "int" || t.Kind == "date") && n >= math.MinInt32 && n <= math.MaxInt32 && (nanosIn(logical) == 0 || logical == "date"):
		return string(binary.LittleEndian.AppendUint32(nil, uint32(n))), true //nolint:gosec // two's complement
	case t.Kind == "time" || t.IsTimestamp():
		wanted := int64(1e3)
		if strings.HasSuffix(t.Kind, "_ns") {
			wanted = 1
		}
		factor := cmp.Or(nanosIn(logical), wanted) / wanted
		if factor == 0 || n*factor/factor != n {
			return "", false
		}
		n *= factor
	case t.Kind != "long":
		return "", false
	}
	return string(binary.LittleEndian.AppendUint64(nil, uint64(n))), true //nolint:gosec // two's complement
}

// floatBytes gives every NaN the bits of Java's.
func floatBytes(f float64, t metadata.Primitive) (string, bool) {
	if math.IsNaN(f) {
		f = math.Float64frombits(0x7ff8 << 48)
	}
	switch {
	case t.Kind == "double":
		return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(f))), true
	case t.Kind == "float" && (float64(float32(f)) == f || math.IsNaN(f)):
		return string(binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(f)))), true
	}
	return "", false
}

func binaryBytes(v string, t metadata.Primitive) (string, bool) {
	switch {
	case t.Kind == "string", t.Kind == "binary", t.Kind == "fixed" && len(v) == t.Size, t.Kind == "uuid" && len(v) == len(uuid.Nil):
		return v, true
	case t.Kind == "uuid":
		if id, err := uuid.Parse(v); err == nil {
			return string(id[:]), true
		}
	case t.Kind == "decimal" && v != "":
		for len(v) > 1 && v[0] == signOf(v[1:]) {
			v = v[1:]
		}
		if len(v) <= decimalBytes(t.Size) {
			return v, true
		}
	}
	return "", false
}

// signOf returns the byte that extends a big-endian number.
func signOf(number string) byte { return 0xff * (number[0] >> 7) }

// decimalBytes returns the length of the fixed that holds a decimal of some precision.
func decimalBytes(precision int) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}

// extended returns a big-endian number with the given length.
func extended(number string, length int) string {
	return strings.Repeat(string([]byte{signOf(number)}), length-len(number)) + number
}

// stored returns a known value as Avro holds it.
func (v Value) stored(t metadata.Primitive) any {
	content := []byte(v.Bytes)
	switch {
	case v.Null:
		return nil
	case t.Kind == "boolean":
		return content[0] != 0
	case t.Kind == "int" || t.Kind == "date":
		return int32(binary.LittleEndian.Uint32(content)) //nolint:gosec // two's complement
	case t.Kind == "long" || t.Kind == "time" || t.IsTimestamp():
		return int64(binary.LittleEndian.Uint64(content)) //nolint:gosec // two's complement
	case t.Kind == "float":
		return math.Float32frombits(binary.LittleEndian.Uint32(content))
	case t.Kind == "double":
		return math.Float64frombits(binary.LittleEndian.Uint64(content))
	case t.Kind == "decimal":
		return []byte(extended(v.Bytes, decimalBytes(t.Size)))
	case t.Kind == "string":
		return v.Bytes
	}
	return content
}

// avroTypeOf returns "" for a type that no partition can have.
func avroTypeOf(f metadata.PartitionField) string {
	fixed := func(size int, more string) string {
		return fmt.Sprintf(`{"type":"fixed","name":"fixed_%d","size":%d%s}`, f.ID, size, more)
	}
	switch t := f.Type; t.Kind {
	case "boolean", "int", "long", "float", "double", "string":
		return `"` + t.Kind + `"`
	case "binary":
		return `"bytes"`
	case "date":
		return `{"type":"int","logicalType":"date"}`
	case "time":
		return `{"type":"long","logicalType":"time-micros"}`
	case "timestamp", "timestamptz":
		return fmt.Sprintf(`{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":%t}`, t.Kind == "timestamptz")
	case "timestamp_ns", "timestamptz_ns":
		return fmt.Sprintf(`{"type":"long","logicalType":"timestamp-nanos","adjust-to-utc":%t}`, t.Kind == "timestamptz_ns")
	case "uuid":
		return fixed(len(uuid.Nil), `,"logicalType":"uuid"`)
	case "fixed":
		return fixed(t.Size, "")
	case "decimal": // PyIceberg needs the scale even if it is 0.
		return fixed(decimalBytes(t.Size), fmt.Sprintf(`,"logicalType":"decimal","precision":%d,"scale":%d`, t.Size, t.Scale))
	}
	return ""
}
