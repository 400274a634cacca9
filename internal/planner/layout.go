package planner

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/literal"
)

// layout is a partition spec, and what a scan's filter asks of its partitions.
type layout struct {
	id            int32
	unpartitioned bool
	fields        []partitionField
	filter        condition
}

type partitionField struct {
	iceberg.PartitionField
	resultType iceberg.Type
}

// layoutOf is not safe for concurrent use.
func (s *scan) layoutOf(manifest iceberg.ManifestFile) (*layout, error) {
	id := manifest.PartitionSpecID()
	if l, ok := s.layouts[id]; ok {
		return l, nil
	}
	spec := s.table.PartitionSpecByID(int(id))
	if spec == nil {
		return nil, unreadable(manifest.FilePath(), fmt.Errorf("the table has no partition spec %d", id))
	}
	l := &layout{id: id, unpartitioned: spec.IsUnpartitioned()}
	for _, field := range spec.Fields() {
		source := s.typeOf(field.SourceID())
		l.fields = append(l.fields, partitionField{field, field.Transform.ResultType(source)})
	}
	l.filter = s.filter.project(l)
	s.layouts[id] = l
	return l, nil
}

// typeOf returns a field's latest type, even if it has been dropped.
func (s *scan) typeOf(id int) iceberg.Type {
	if t, ok := s.types[id]; ok {
		return t
	}
	s.types[id] = iceberg.UnknownType{}
	for _, schema := range slices.Backward(append(s.table.Schemas(), s.table.CurrentSchema())) {
		if t, ok := schema.FindTypeByID(id); ok {
			s.types[id] = t
			break
		}
	}
	return s.types[id]
}

// overflows reports whether the transform of a value, or of its neighbour, would wrap around.
func (f partitionField) overflows(v value) bool {
	n, _ := v.(int64)
	switch transform := f.Transform.(type) {
	case iceberg.TruncateTransform:
		width := int64(transform.Width)
		return n <= math.MinInt64+width || (n >= math.MinInt32 && n <= math.MinInt32+width)
	case iceberg.HourTransform:
		const microsPerHour = microsPerDay / 24
		return n/microsPerHour >= math.MaxInt32 || n/microsPerHour <= math.MinInt32
	}
	return false
}

// widen allows for Iceberg 0.10 and earlier, which put times before 1970 one partition too high.
func (f partitionField) widen(s span) span {
	if _, ok := f.Transform.(iceberg.TimeTransform); ok && below(s.lower, int64(1)) {
		s.lower = s.lower.(int64) - 1
	}
	return s
}

func (l *layout) position(id int) int {
	return slices.IndexFunc(l.fields, func(f partitionField) bool { return f.FieldID == id })
}

func (l *layout) admitsManifest(manifest iceberg.ManifestFile) bool {
	summaries := manifest.Partitions()
	return l.filter.mayMatch(func(id int, t iceberg.Type) span {
		if len(summaries) != len(l.fields) {
			return anything
		}
		i := l.position(id)
		summary := summaries[i]
		s := span{mayHaveValue: true, mayHaveNull: summary.ContainsNull, mayHaveNaN: summary.ContainsNaN == nil || *summary.ContainsNaN}
		s.hasNaN = s.mayHaveNaN
		if summary.LowerBound != nil && summary.UpperBound != nil {
			s.lower, s.upper = boundOf(t, *summary.LowerBound), boundOf(t, *summary.UpperBound)
		}
		return l.fields[i].widen(s)
	})
}

// partitionOf mends what iceberg-go leaves undecoded: the second field of one decimal type,
// which Avro names instead of describing.
func (l *layout) partitionOf(f iceberg.DataFile) map[int]any {
	partition := f.Partition()
	for _, field := range l.fields {
		fraction, undecoded := partition[field.FieldID].(*big.Rat)
		if t, ok := field.resultType.(iceberg.DecimalType); ok && undecoded {
			if decimal, _ := literal.Parse(t, fraction.FloatString(t.Scale()), true); decimal != nil {
				partition[field.FieldID] = decimal
			}
		}
	}
	return partition
}

func (l *layout) admitsPartition(partition map[int]any) bool {
	return l.filter.mayMatch(func(id int, t iceberg.Type) span {
		held, present := partition[id]
		_, wasDate := held.(iceberg.Date)
		switch v := literal.Plain(held); {
		case present && held == nil:
			return span{mayHaveNull: true}
		case v == nil, wasDate && !t.Equals(iceberg.PrimitiveTypes.Date) && !t.Equals(iceberg.PrimitiveTypes.Int32):
			return anything
		case isNaN(v):
			return span{mayHaveNaN: true, hasNaN: true}
		default:
			return l.fields[l.position(id)].widen(span{lower: v, upper: v, mayHaveValue: true})
		}
	})
}

// spell returns a partition as the protocol has it. Equal partitions give equal text.
func (l *layout) spell(partition map[int]any) (jsontext.Value, error) {
	values := make([]any, len(l.fields))
	for i, field := range l.fields {
		held, present := partition[field.FieldID]
		if _, void := field.Transform.(iceberg.VoidTransform); !present && !void {
			return nil, fmt.Errorf("a partition lacks the field %d", field.FieldID)
		}
		t := field.resultType
		if _, ok := field.Transform.(iceberg.DayTransform); ok {
			t = iceberg.PrimitiveTypes.Date
		}
		var err error
		values[i], err = spell(t, held)
		if err != nil {
			return nil, err
		}
	}
	return marshal(values)
}
