package planner

import (
	"bytes"
	"slices"
	"strconv"
)

const (
	// maxPageBytes, doubled by the envelope, stays within the 6 MiB of a Lambda's reply.
	maxPageBytes = 5 << 19
	// maxPages keeps the list of them short, and one plan from filling the store.
	maxPages = 2000
)

// pages gathers tasks into the protocol's ScanTasks. Each page holds the delete files of its own tasks.
type pages struct {
	target int
	// residual is every task's. Java fails without one, and PyIceberg takes none for true.
	residual []byte
	emit     func(page []byte) error

	count          int
	tasks, deletes []byte
	indexes        map[*deleteFile]int
}

func (p *pages) add(data contentFile, deletes []*deleteFile) error {
	text, err := marshal(data)
	if err != nil {
		return err
	}
	size := p.sizeWith(text, deletes)
	if size > p.target && len(p.tasks) > 0 {
		if err := p.flush(); err != nil {
			return err
		}
		size = p.sizeWith(text, deletes)
	}
	if size > maxPageBytes {
		return invalid("The task for %.300s and its %d delete files would take %d bytes, and the limit is %d. Compact the table, or plan on the client",
			data.Path, len(deletes), size, maxPageBytes)
	}
	p.tasks = append(append(p.tasks, `,{"data-file":`...), text...)
	separator := `,"delete-file-references":[`
	for _, one := range deletes {
		index, listed := p.indexes[one]
		if !listed {
			index = len(p.indexes)
			p.indexes[one], p.deletes = index, append(append(p.deletes, ','), one.json...)
		}
		p.tasks = strconv.AppendInt(append(p.tasks, separator...), int64(index), 10)
		separator = ","
	}
	if len(deletes) > 0 {
		p.tasks = append(p.tasks, ']')
	}
	p.tasks = append(append(append(p.tasks, `,"residual-filter":`...), p.residual...), '}')
	return nil
}

// sizeWith is an upper bound.
func (p *pages) sizeWith(task []byte, deletes []*deleteFile) int {
	const punctuation, reference = 128, len(",999999,")
	size := len(p.tasks) + len(p.deletes) + len(task) + len(p.residual) + punctuation
	for _, one := range deletes {
		if _, listed := p.indexes[one]; !listed {
			size += len(one.json)
		}
		size += reference
	}
	return size
}

// flush emits a page, even an empty one.
func (p *pages) flush() error {
	p.count++
	if p.count > maxPages {
		return invalid("The plan has more than %d pages of %d KiB. Narrow or shorten the filter, ask for fewer stats-fields, or plan on the client", maxPages, p.target>>10)
	}
	comma := []byte(",")
	page := slices.Concat([]byte(`{"file-scan-tasks":[`), bytes.TrimPrefix(p.tasks, comma), []byte(`],"delete-files":[`), bytes.TrimPrefix(p.deletes, comma), []byte("]}"))
	p.tasks, p.deletes = p.tasks[:0], p.deletes[:0]
	clear(p.indexes)
	return p.emit(page)
}
