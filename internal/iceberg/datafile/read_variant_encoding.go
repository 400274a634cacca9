package datafile

import (
	"bytes"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/variant"
)

// variantNames is a variant's metadata. arrow-go's parser panics on more than about 125 names.
type variantNames struct {
	// stored is how the file has it. checked lacks a false claim that the names are sorted, which DuckDB makes.
	stored, checked []byte
	names           []string
	ids             map[string]uint32
}

// parse reports whether content is metadata of version 1.
func (m *variantNames) parse(content []byte) bool {
	if bytes.Equal(content, m.stored) {
		return true
	}
	const versionBits, sortedFlag = 0x0f, 0x10
	width, in := int(content[0]>>6)+1, encodedParts{rest: content[1:]}
	offsets := in.numbers(in.number(width)+1, width)
	if in.short || content[0]&versionBits != 1 || !slices.IsSorted(offsets) || offsets[len(offsets)-1] > len(in.rest) {
		return false
	}
	*m = variantNames{stored: bytes.Clone(content), checked: bytes.Clone(content), ids: make(map[string]uint32, len(offsets))}
	text := string(in.rest)
	for i, end := range offsets[1:] {
		name := text[offsets[i]:end]
		if i > 0 && name <= m.names[i-1] {
			m.checked[0] &^= sortedFlag
		}
		m.names, m.ids[name] = append(m.names, name), uint32(i) //nolint:gosec // Their number has four bytes.
	}
	return true
}

// splitObject returns an encoded object's fields, and the values that their offsets point into. It is not ok for anything else.
func (m *variantNames) splitObject(content []byte) (fields []variant.FieldEntry, values []byte, ok bool) {
	const basicTypeBits, largeFlag = 0x03, 0x40
	header, countWidth, in := content[0], 1, encodedParts{rest: content[1:]}
	if header&largeFlag != 0 {
		countWidth = 4
	}
	count := in.number(countWidth)
	ids := in.numbers(count, int(header>>4&3)+1)
	offsets := in.numbers(count+1, int(header>>2&3)+1)
	if in.short || variant.BasicType(header&basicTypeBits) != variant.BasicObject || offsets[count] > len(in.rest) {
		return nil, nil, false
	}
	for i, id := range ids {
		if id >= len(m.names) || offsets[i] >= offsets[count] {
			return nil, nil, false
		}
		fields = append(fields, variant.FieldEntry{Key: m.names[id], ID: uint32(id), Offset: offsets[i]}) //nolint:gosec // It had four bytes.
	}
	return fields, in.rest[:offsets[count]], true
}

// encodedParts takes unsigned little-endian numbers off the front of some bytes.
type encodedParts struct {
	rest []byte
	// short says that the bytes ran out.
	short bool
}

func (p *encodedParts) number(width int) (n int) {
	if width > len(p.rest) {
		p.short = true
		return 0
	}
	for i, b := range p.rest[:width] {
		n |= int(b) << (8 * i)
	}
	p.rest = p.rest[width:]
	return n
}

func (p *encodedParts) numbers(count, width int) []int {
	if count*width > len(p.rest) {
		p.short = true
		return nil
	}
	all := make([]int, count)
	for i := range all {
		all[i] = p.number(width)
	}
	return all
}
