package compact

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"regexp"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"github.com/twmb/avro"

	"github.com/serac-catalog/serac/internal/objects"
)

// draft is the manifests of a snapshot that is yet to land. Its id stays the same from one
// attempt to the next, so a manifest is written again only if what goes into it has changed.
type draft struct {
	id      int64
	written map[[sha256.Size]byte]iceberg.ManifestFile
}

func newDraft() *draft {
	return &draft{id: newSnapshotID(), written: map[[sha256.Size]byte]iceberg.ManifestFile{}}
}

// manifestKind is what manifests must have in common for their entries to be merged.
type manifestKind struct {
	spec    int32
	content iceberg.ManifestContent
}

func kindOf(m iceberg.ManifestFile) manifestKind {
	return manifestKind{m.PartitionSpecID(), m.ManifestContent()}
}

// groupByKind groups manifests, oldest first. Appends then leave the groups' starts as they were.
func groupByKind(manifests []iceberg.ManifestFile) (groups [][]iceberg.ManifestFile) {
	sorted := slices.Clone(manifests)
	slices.Reverse(sorted) // Format 1 has no sequence numbers, and writers list the newest first.
	slices.SortStableFunc(sorted, func(a, b iceberg.ManifestFile) int { return cmp.Compare(a.MinSequenceNum(), b.MinSequenceNum()) })
	places := map[manifestKind]int{}
	for _, m := range sorted {
		i, ok := places[kindOf(m)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			places[kindOf(m)] = i
		}
		groups[i] = append(groups[i], m)
	}
	return groups
}

// recipe says what goes into a manifest.
type recipe struct {
	manifestKind
	sources []iceberg.ManifestFile
	// removed are files of the sources that the snapshot deletes.
	removed []string
	added   []*slice
}

func (r recipe) key() [sha256.Size]byte {
	text := fmt.Appendf(nil, "%v %q", r.manifestKind, r.removed)
	for _, m := range r.sources {
		text = fmt.Appendf(text, " %q", m.FilePath())
	}
	for _, s := range r.added {
		text = fmt.Appendf(text, " %p", s)
	}
	return sha256.Sum256(text)
}

// manifest stores the manifest of a recipe, once it has been read back.
func (d *draft) manifest(ctx context.Context, files objects.Store, l *layout, r recipe) (_ iceberg.ManifestFile, err error) {
	key := r.key()
	if m, ok := d.written[key]; ok {
		return m, nil
	}
	defer recovered(&err)
	spec, schema, err := l.manifestShape(r.spec)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	w, err := iceberg.NewManifestWriter(l.Version, &encoded, spec, schema, d.id, iceberg.WithManifestWriterContent(r.content))
	if err != nil {
		return nil, unfitf("manifests of partition spec %d cannot be written: %v", r.spec, err)
	}
	meant, found := sha256.New(), sha256.New()
	uuids := partitionUUIDs{}
	put := func(write func(iceberg.ManifestEntry) error, entry iceberg.ManifestEntry) error {
		uuids.note(entry.DataFile())
		if err := noteEntry(meant, l, spec, entry); err != nil {
			return err
		}
		if err := write(entry); err != nil {
			return unfitf("the manifest entry of %q cannot be written: %v", entry.DataFile().FilePath(), err)
		}
		return nil
	}
	for _, s := range r.added {
		for _, output := range s.outputs {
			if err := put(w.Add, iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &d.id, &s.sequence, nil, output)); err != nil {
				return nil, err
			}
		}
	}
	removed := make(map[string]bool, len(r.removed))
	for _, path := range r.removed {
		removed[path] = true
	}
	err = eachEntry(ctx, files, r.sources, func(_ iceberg.ManifestFile, entry iceberg.ManifestEntry) error {
		if removed[entry.DataFile().FilePath()] {
			return put(w.Delete, entry)
		}
		return put(w.Existing, entry)
	})
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		return nil, err
	}
	content, err := withScales(encoded.Bytes())
	if err != nil {
		return nil, err
	}
	path := l.metadataFolder() + uuid.NewString() + "-m0.avro"
	m, err := w.ToManifestFile(path, int64(len(content)))
	if err != nil {
		return nil, unfitf("manifests of partition spec %d cannot be written: %v", r.spec, err)
	}
	if err := decodeEntries(m, content, func(entry iceberg.ManifestEntry) error { return noteEntry(found, l, spec, entry) }); err != nil {
		return nil, err
	}
	if !bytes.Equal(meant.Sum(nil), found.Sum(nil)) {
		return nil, unfitf("a new manifest of partition spec %d does not read back as it was written", r.spec)
	}
	if err := writeFile(ctx, files, path, content); err != nil {
		return nil, err
	}
	d.written[key] = withSafeSummaries(m, spec.PartitionType(schema), uuids)
	return d.written[key], nil
}

// noteEntry hashes what decides which rows an entry stands for.
func noteEntry(sum hash.Hash, l *layout, spec iceberg.PartitionSpec, entry iceberg.ManifestEntry) error {
	f := entry.DataFile()
	key, err := partitionKey(spec, f)
	if err != nil {
		return err
	}
	if l.Version > 1 {
		key += fmt.Sprint(" ", entry.SequenceNum())
	}
	_, err = fmt.Fprintln(sum, f.FilePath(), f.ContentType(), f.Count(), f.EqualityFieldIDs(), key)
	return err
}

// avroMagic starts a manifest, before the map that holds its Avro schema.
const avroMagic = "Obj\x01"

var avroDecimal = regexp.MustCompile(`\{[^{}]*"logicalType":"decimal"[^{}]*\}`)

// withScales states a scale of 0 in a manifest's Avro schema. iceberg-go leaves it out, as Avro
// allows, and PyIceberg then cannot read the table.
func withScales(manifest []byte) ([]byte, error) {
	codec, err := avro.Parse(`{"type":"map","values":"bytes"}`)
	if err != nil {
		return nil, err
	}
	var header map[string][]byte
	blocks, err := codec.Decode(manifest[len(avroMagic):], &header)
	if err != nil {
		return nil, err
	}
	header["avro.schema"] = avroDecimal.ReplaceAllFunc(header["avro.schema"], func(decimal []byte) []byte {
		if bytes.Contains(decimal, []byte(`"scale":`)) {
			return decimal
		}
		return slices.Concat([]byte(`{"scale":0,`), decimal[1:])
	})
	start, err := codec.AppendEncode([]byte(avroMagic), header)
	return append(start, blocks...), err
}
