package rebase

import (
	"context"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// Batch is appends that go on top of one state of a table, one after the other.
type Batch struct {
	*metadata.Stack
	base  *metadata.Table
	files Files
	// heads holds the top of each branch that has been read, and earlier those of the batch before.
	heads, earlier map[string]head
}

// head is a branch's newest manifest list.
type head struct {
	location  string
	manifests []manifest.Listed
	// tail is the batch's first list, which all its later ones end with.
	tail manifest.Packed
}

// NewBatch returns an empty one. If the batch before it is given and has landed, that one's lists are not read again.
func NewBatch(files Files, base *metadata.Table, ch metadata.Change, before *Batch) *Batch {
	b := &Batch{Stack: metadata.NewStack(base, ch), base: base, files: files, heads: map[string]head{}}
	if before != nil {
		b.earlier = before.heads
	}
	return b
}

func (b *Batch) headOf(ctx context.Context, branch string, parent *metadata.Snapshot) (head, error) {
	if h, known := b.heads[branch]; known {
		return h, nil
	}
	if h := b.earlier[branch]; parent != nil && h.location != "" && h.location == parent.ManifestList() {
		return head{manifests: h.manifests}, nil
	}
	list, err := b.files.sharedList(ctx, parent)
	if err == nil {
		b.heads[branch] = head{manifests: list.Manifests}
	}
	return head{manifests: list.Manifests}, err
}

// Add puts an append on top of its branch, and returns the manifest list that must be written
// at location. After an error the batch is as it was.
func (b *Batch) Add(ctx context.Context, p *Plain, location string) ([]byte, error) {
	if err := b.base.CheckRebase(p.Append); err != nil {
		return nil, Obstacle{err.Error()}
	}
	if p.formatVersion != b.base.FormatVersion() || p.specID != b.base.DefaultSpecID() {
		return nil, obstacle("the format version or the partition spec has changed")
	}
	place := b.Next(p.Branch)
	top, err := b.headOf(ctx, p.Branch, place.Parent)
	if err != nil {
		return nil, err
	}
	fresh := make(map[string]bool, len(p.added))
	list := manifest.List{FormatVersion: p.formatVersion, Manifests: slices.Concat(p.added, top.manifests)}
	for i := range p.added {
		m := &list.Manifests[i]
		m.SequenceNumber, m.MinSequenceNumber, m.FirstRowID, fresh[m.Path] = place.SequenceNumber, place.SequenceNumber, nil, true
	}
	if slices.ContainsFunc(top.manifests, func(m manifest.Listed) bool { return fresh[m.Path] }) {
		return nil, obstacle("the table has one of its manifests already")
	}
	content, rowIDs, tail, err := list.EncodeOnto(top.tail, p.ID, place)
	if err != nil {
		return nil, err
	}
	rebased := metadata.Rebased{ManifestList: location, Files: p.sum.Files, Records: p.sum.Records, Bytes: p.sum.Bytes, KeptManifests: len(top.manifests), RowIDs: rowIDs}
	if err := b.Push(p.Append, rebased); err != nil {
		return nil, Obstacle{err.Error()}
	}
	b.heads[p.Branch] = head{location, list.Manifests, tail}
	return content, nil
}
