package rebase

import (
	"github.com/go-json-experiment/json"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// encoded is a Plain on its way to another process, which need not read its files again.
type encoded struct {
	Sent                  metadata.Request
	Added                 []manifest.Listed
	Sum                   manifest.Additions
	FormatVersion, SpecID int
}

// Encode returns what Decode takes.
func (p *Plain) Encode() ([]byte, error) {
	return json.Marshal(encoded{p.Sent, p.added, p.sum, p.formatVersion, p.specID})
}

// Decode returns an append that Inspect has passed before.
func Decode(content []byte) (*Plain, error) {
	var e encoded
	if err := json.Unmarshal(content, &e); err != nil {
		return nil, err
	}
	commit, err := metadata.ParseCommit(e.Sent.Requirements, e.Sent.Updates)
	if err != nil {
		return nil, err
	}
	a, err := commit.Append()
	return &Plain{Append: a, added: e.Added, sum: e.Sum, formatVersion: e.FormatVersion, specID: e.SpecID}, err
}
