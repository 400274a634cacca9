package planner

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// layout is a partition spec, and what a scan's filter asks of its partitions.
type layout struct {
	spec   metadata.Spec
	fields []partitionField
	filter condition
}

type partitionField struct {
	iceberg.PartitionField
	resultType iceberg.Type
}

// layoutOf returns that of the spec which a manifest has.
func (s *scan) layoutOf(m manifest.Listed) (*layout, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l, ok := s.layouts[m.SpecID]; ok {
		return l, nil
	}
	spec, err := s.table.Spec(int(m.SpecID))
	if err != nil {
		return nil, unreadable(m.Path, err)
	}
	l := &layout{spec: spec}
	for _, f := range spec.Fields {
		transform, err := iceberg.ParseTransform(f.Transform)
		if err != nil {
			return nil, unreadable(m.Path, err)
		}
		field := iceberg.PartitionField{SourceIDs: []int{f.SourceID}, FieldID: f.ID, Name: f.Name, Transform: transform}
		l.fields = append(l.fields, partitionField{field, transform.ResultType(s.schemas.typeOf(f.SourceID))})
	}
	l.filter = s.filter.project(l)
	s.layouts[m.SpecID] = l
	return l, nil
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

func (l *layout) admitsManifest(m manifest.Listed) bool {
	if m.Partitions == nil || len(*m.Partitions) != len(l.fields) {
		return l.filter.mayMatch(func(int, iceberg.Type) span { return anything })
	}
	return l.filter.mayMatch(func(id int, t iceberg.Type) span {
		i := l.position(id)
		return l.fields[i].widen(summarySpan(t, (*m.Partitions)[i]))
	})
}

// partitionSpan is what a file's partition says of one of its fields.
func (f *file) partitionSpan(id int, t iceberg.Type) span {
	i := f.layout.position(id)
	switch held, v := f.Partition[i], valueOf(t, f.Partition[i].Bytes); {
	case held.Null:
		return span{mayHaveNull: true}
	case held.Unknown || v == nil:
		return anything
	case isNaN(v):
		return span{mayHaveNaN: true, hasNaN: true}
	default:
		return f.layout.fields[i].widen(span{lower: v, upper: v, mayHaveValue: true})
	}
}

// mendPartition takes a data file's unknown identity values from its statistics. Java's readers give such a value
// to every row in place of the file's own, so a null cannot stand for it, as it can for any other.
func (f *file) mendPartition() error {
	for i, field := range f.layout.fields {
		if _, identity := field.Transform.(iceberg.IdentityTransform); !identity || !f.Partition[i].Unknown {
			continue
		}
		id, t := field.SourceID(), field.resultType
		if _, inSomeSchema := f.schemas.latest[id]; !inSomeSchema {
			continue
		}
		s, bounds := f.span(id, t).ordered(t), f.statistics(id, t)
		switch {
		case !s.mayHaveValue && !s.mayHaveNaN:
			f.Partition[i] = manifest.Value{Null: true}
		case !s.mayHaveNull && !s.hasNaN && same(bounds.lower, bounds.upper):
			f.Partition[i] = manifest.Value{Bytes: bytesOf(t, bounds.lower)}
		default:
			return fmt.Errorf("the entry of %.200s has no value for the partition field %.100q, and its statistics do not show one. Rewrite the file, or plan on the client", f.Path, field.Name)
		}
	}
	return nil
}

// spell returns a partition as the protocol has it, with null for a value that is not known.
func (l *layout) spell(partition manifest.Partition) (jsontext.Value, error) {
	values := make([]any, len(l.fields))
	for i, field := range l.fields {
		if partition[i].Null || partition[i].Unknown {
			continue
		}
		t := field.resultType
		if _, ok := field.Transform.(iceberg.DayTransform); ok {
			t = iceberg.PrimitiveTypes.Date
		}
		values[i] = spell(t, valueOf(t, partition[i].Bytes))
		if values[i] == nil {
			return nil, fmt.Errorf("the partition field %.100q holds no value of the type %s", field.Name, t)
		}
	}
	return marshal(values)
}
