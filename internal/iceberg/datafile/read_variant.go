package datafile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/variant"
)

// variantScan puts a variant together from the columns that it was shredded into. Its readers append to out, and
// append nothing where a value is missing. A row keeps its metadata, which also has the shredded names.
//
// arrow-go's VariantArray would need whole batches from pqarrow, and takes a variant's null for a missing variant.
type variantScan struct {
	*scan
	name     string
	metadata variantNames
	out      variant.Builder
}

// variantReader reads a variant that is not null into a struct of its metadata and its whole value.
func (s *scan) variantReader(name string, stored *storedField, builder *array.StructBuilder) (readFunc, error) {
	v, group := &variantScan{scan: s, name: name}, *stored
	if stored.kind == "variant" { // Writers from before the annotation store a plain struct.
		group.kind, group.children = "struct", stored.parts
	}
	var metadata []byte
	readMetadata, err := v.bytesReader(&group, "metadata", &metadata)
	if err != nil {
		return nil, err
	}
	group.children = slices.DeleteFunc(slices.Clone(group.children), func(f *storedField) bool { return f.name == "metadata" })
	readValue, err := v.pairReader(&group)
	shredded := group.child("typed_value") != nil
	return func(repetition int16) error {
		if err := readMetadata(repetition); err != nil {
			return err
		}
		if metadata == nil {
			return v.invalid("it has no metadata")
		}
		if shredded {
			if !v.metadata.parse(metadata) {
				return v.invalid("its metadata is damaged, or of a later version")
			}
			metadata = v.metadata.checked
		}
		v.out.Reset()
		if err := v.orNull(readValue, repetition); err != nil {
			return err
		}
		builder.Append(true)
		builder.FieldBuilder(0).(*array.BinaryBuilder).Append(metadata)
		builder.FieldBuilder(1).(*array.BinaryBuilder).Append(v.out.BuildWithoutMeta())
		return nil
	}, err
}

func (v *variantScan) invalid(format string, args ...any) error {
	return fmt.Errorf("the variant column %q is invalid: %s", v.name, fmt.Sprintf(format, args...))
}

// orNull reads a value where one cannot be missing.
func (v *variantScan) orNull(read readFunc, repetition int16) error {
	start := v.out.Offset()
	if err := read(repetition); err != nil || v.out.Offset() > start {
		return err
	}
	return v.out.AppendNull()
}

// partReader reads a part with the reader that open makes, unless it is null or the file lacks it.
func (v *variantScan) partReader(part *storedField, parent int16, open func(*storedField) (readFunc, error)) (readFunc, error) {
	if part == nil {
		return inTurn(nil), nil
	}
	cursorsBefore := len(v.cursors)
	read, err := open(part)
	below := v.cursors[cursorsBefore:]
	return func(repetition int16) error {
		next, err := below[0].peekWithin(repetition, parent)
		switch {
		case err != nil:
			return err
		case next.definition < part.definition:
			return v.skipEmpty(below, next)
		}
		return read(repetition)
	}, err
}

// bytesReader sets to a group's encoded metadata or value, or to nil. The bytes are valid until its next call.
func (v *variantScan) bytesReader(group *storedField, name string, to *[]byte) (readFunc, error) {
	read, err := v.partReader(group.child(name), group.definition, func(part *storedField) (readFunc, error) {
		c := v.addCursor(part.column)
		if part.kind != "primitive" || c.column.PhysicalType() != parquet.Types.ByteArray {
			return nil, v.invalid("its %s is not binary", name)
		}
		return func(int16) error {
			*to = c.value().bytes
			if len(*to) == 0 {
				return v.invalid("its %s is empty", name)
			}
			c.advance()
			return v.count(len(*to))
		}, nil
	})
	return func(repetition int16) error { *to = nil; return read(repetition) }, err
}

// pairReader reads a group of an encoded value and a shredded one. Only an object can be partly in both.
func (v *variantScan) pairReader(group *storedField) (readFunc, error) {
	isOther := func(f *storedField) bool { return f.name != "value" && f.name != "typed_value" }
	if group.kind != "struct" || len(group.children) == 0 || slices.ContainsFunc(group.children, isOther) {
		return nil, v.invalid("%q does not consist of value and typed_value", group.name)
	}
	var encoded []byte
	readEncoded, err := v.bytesReader(group, "value", &encoded)
	if err != nil {
		return nil, err
	}
	readTyped, err := v.partReader(group.child("typed_value"), group.definition, func(typed *storedField) (readFunc, error) {
		switch typed.kind {
		case "struct":
			return v.objectReader(typed, &encoded)
		case "list":
			return v.arrayReader(typed)
		}
		return v.typedReader(typed)
	})
	return func(repetition int16) error {
		if err := readEncoded(repetition); err != nil {
			return err
		}
		start := v.out.Offset()
		if err := readTyped(repetition); err != nil {
			return err
		}
		if encoded != nil && v.out.Offset() > start {
			return v.invalid("%q has both a value and a typed_value", group.name)
		}
		return v.out.UnsafeAppendEncoded(encoded)
	}, err
}

// objectReader reads an object's shredded fields, and takes the others out of rest.
func (v *variantScan) objectReader(object *storedField, rest *[]byte) (readFunc, error) {
	readers, shredded := make([]readFunc, len(object.children)), map[string]bool{}
	for i, field := range object.children {
		read, err := v.partReader(field, object.definition, v.pairReader)
		if err != nil {
			return nil, err
		}
		readers[i], shredded[field.name] = read, true
	}
	var fields []variant.FieldEntry
	return func(repetition int16) error {
		start := v.out.Offset()
		fields = fields[:0]
		if *rest != nil {
			others, values, ok := v.metadata.splitObject(*rest)
			if !ok {
				return v.invalid("the value beside an object's shredded fields is no object")
			}
			if i := slices.IndexFunc(others, func(f variant.FieldEntry) bool { return shredded[f.Key] }); i >= 0 {
				return v.invalid("the shredded field %q is also in the value", others[i].Key) // Readers differ in which they take.
			}
			fields, *rest = append(fields, others...), nil
			if err := v.out.UnsafeAppendEncoded(values); err != nil {
				return err
			}
		}
		for i, read := range readers {
			name, at := object.children[i].name, v.out.Offset()
			if err := read(repetition); err != nil {
				return err
			}
			if v.out.Offset() == at {
				continue
			}
			id, named := v.metadata.ids[name]
			if !named {
				return v.invalid("its metadata lacks the name %q", name)
			}
			fields = append(fields, variant.FieldEntry{Key: name, ID: id, Offset: at - start})
		}
		return v.out.FinishObject(start, fields)
	}, nil
}

func (v *variantScan) arrayReader(list *storedField) (readFunc, error) {
	cursorsBefore := len(v.cursors)
	readElement, err := v.partReader(list.children[0], list.inEntry().definition, v.pairReader)
	var offsets []int
	var start int
	readElements := v.eachEntry(list, v.cursors[cursorsBefore:], func(repetition int16) error {
		offsets = append(offsets, v.out.NextElement(start))
		return cmp.Or(v.orNull(readElement, repetition), v.count(0))
	})
	return func(repetition int16) error {
		offsets, start = offsets[:0], v.out.Offset()
		if err := readElements(repetition); err != nil {
			return err
		}
		return v.out.FinishArray(start, offsets)
	}, err
}
