package rollforward

import (
	"context"
	"path"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/objects"
)

// note is a file that tells of a change which wrote no metadata.
type note struct {
	custody.Note
	name string
}

// notesOf returns the listed notes that nobody has given up, by what they are about.
func notesOf(s *restored, listed []objects.Entry) map[string][]note {
	notes := map[string][]note{}
	for _, entry := range listed {
		name := path.Base(entry.At.Path)
		if n, ok := custody.ReadNote(name); ok && !s.everJudged[name] {
			notes[n.About] = append(notes[n.About], note{n, name})
		}
	}
	return notes
}

// cancellations returns the notes that a dropped table's purge was cancelled.
func (p *Plan) cancellations(e *entity) []note {
	if !e.awaitsPurge() {
		return nil
	}
	return p.notes[e.dropKey]
}

func isTakeover(n note) bool { return n.Kind == custody.TakeoverNote }

// judgeCancelled is for a dropped table that has no later metadata.
func (p *Plan) judgeCancelled(ctx context.Context, l *lineage) error {
	notes := p.cancellations(l.entity)
	if len(notes) == 0 {
		return nil
	}
	last := p.files.read[l.entity.at]
	if last == nil || last.uuid == "" {
		return nil // it was dropped again, and purged
	}
	if err := p.checkFiles(ctx, l, last); err != nil {
		return err
	}
	f := p.newFinding(l, last)
	f.Confirmed, f.Candidates = true, []Candidate{last.candidate(true)}
	if slices.ContainsFunc(notes, isTakeover) {
		f.offer(notes)
		f.ask("it waits for its purge, which a registration has cancelled since, perhaps under another name")
	}
	if last.damage != "" {
		f.ask("it lacks files, so it may have been dropped again and purged")
	}
	return nil
}

// offer adds the files that notes name to the candidates.
func (f *Finding) offer(notes []note) {
	for _, other := range f.lineage.files {
		named := slices.ContainsFunc(notes, func(n note) bool { return n.To == custody.FileKey(other.at.Path) })
		if named && !slices.ContainsFunc(f.Candidates, func(c Candidate) bool { return c.Location == other.location }) {
			f.Candidates = append(f.Candidates, other.candidate(true))
		}
	}
}
