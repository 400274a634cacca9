package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// BoundsCheck finds the entries of one table's manifest lists that give no bound for a string or binary
// partition field, although the manifest has values for it. Readers pass such a manifest over.
//
// Serac's first release wrote an empty bound as null, and engines copy an entry from list to list. So
// the check goes by what the files hold, whoever wrote them. It is not safe for concurrent use.
type BoundsCheck struct {
	read func(path string) ([]byte, error)
	// fields has the positions of each spec's string and binary fields.
	fields map[int][]int
	// ranges has those of each manifest that was read, by position. A field without values has none.
	ranges map[string]map[int]valueRange
	// copies has the new path of each manifest that Relocate has copied.
	copies map[string]string
}

type valueRange struct{ lower, upper []byte }

// NewBoundsCheck returns the check for a table. read returns nil for a file that is to be passed over.
func NewBoundsCheck(table *metadata.Table, read func(path string) ([]byte, error)) (*BoundsCheck, error) {
	fields, err := table.TextPartitions()
	return &BoundsCheck{read: read, fields: fields, ranges: map[string]map[int]valueRange{}, copies: map[string]string{}}, err
}

// Mend returns a list with its lost bounds put back, and the positions of the entries that changed. It reads
// nothing of a table without such fields, and only those manifests that lack a bound. It passes over
// a file that it cannot decode, so its errors are those of read.
func (c *BoundsCheck) Mend(path string) (list List, mended []int, err error) {
	if len(c.fields) == 0 {
		return List{}, nil, nil
	}
	content, err := c.read(path)
	if err != nil {
		return List{}, nil, err
	}
	list, _ = ReadList(content) // It is empty after an error.
	for i, m := range list.Manifests {
		if m.Partitions == nil {
			continue
		}
		changed := false
		for _, position := range c.fields[int(m.SpecID)] {
			if position >= len(*m.Partitions) {
				break
			}
			summary := &(*m.Partitions)[position]
			if summary.Lower != nil && summary.Upper != nil {
				continue
			}
			ranges, err := c.rangesOf(m.Path)
			if err != nil {
				return List{}, nil, err
			}
			if r, hasValues := ranges[position]; hasValues {
				summary.Lower, summary.Upper, changed = &r.lower, &r.upper, true
			}
		}
		if changed {
			mended = append(mended, i)
		}
	}
	return list, mended, nil
}

// ErrUncounted is for a list that cannot be written again, since an entry lacks its counts.
var ErrUncounted = errors.New("the manifest list does not count its files and rows")

// Relocate points the entries that Mend has changed at copies of their manifests, and makes each copy once. PyIceberg
// remembers a list's entries by their paths, so a process that has seen the damage would otherwise keep it, and write it back.
func (c *BoundsCheck) Relocate(list List, mended []int, copyFile func(path string) (string, error)) error {
	if slices.ContainsFunc(list.Manifests, func(m Listed) bool { return !m.Counted() }) {
		return ErrUncounted
	}
	for _, i := range mended {
		m := &list.Manifests[i]
		if c.copies[m.Path] == "" {
			copied, err := copyFile(m.Path)
			if err != nil {
				return err
			}
			c.copies[m.Path] = copied
		}
		m.Path = c.copies[m.Path]
	}
	return nil
}

func (c *BoundsCheck) rangesOf(path string) (map[int]valueRange, error) {
	if known, ok := c.ranges[path]; ok {
		return known, nil
	}
	content, err := c.read(path)
	if err != nil {
		return nil, err
	}
	c.ranges[path], _ = partitionRanges(content) // They are nil after an error.
	return c.ranges[path], nil
}

// partitionRanges returns the least and greatest of each string or binary partition field, by position.
func partitionRanges(manifest []byte) (map[int]valueRange, error) {
	c, err := open(manifest, plainEntry)
	if err != nil {
		return nil, err
	}
	ranges := map[int]valueRange{}
	err = each(c, func(e *storedEntry) error {
		for position := range c.partition {
			switch value := e.File.Tuple[fmt.Sprint("p", position)].(type) {
			case string:
				widen(ranges, position, []byte(value))
			case []byte:
				widen(ranges, position, value)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ranges, nil
}

func widen(ranges map[int]valueRange, position int, value []byte) {
	r, seen := ranges[position]
	if !seen || bytes.Compare(value, r.lower) < 0 {
		r.lower = value
	}
	if !seen || bytes.Compare(value, r.upper) > 0 {
		r.upper = value
	}
	ranges[position] = r
}
