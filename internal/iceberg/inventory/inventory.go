// Package inventory finds out whether the files that a table's metadata names are there.
//
// It may import the ground.
package inventory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/objects"
)

// parallelism hides S3's latency, and keeps the manifests that are open at once within a function's memory.
const parallelism = 16

// Options say what to look at.
type Options struct {
	// Within, if set, reports whether a location is the table's own. Clients write the
	// metadata, so a path outside is neither read nor looked for.
	Within func(objects.Location) bool
	// Borrowed, if set, reports whether a data or delete file outside may be looked for all the same.
	Borrowed func(context.Context, objects.Location) (bool, error)
	// Snapshots, if set, selects the snapshots to check.
	Snapshots func(metadata.Snapshot) bool
}

// Gaps is what a table lacks.
type Gaps struct {
	// Snapshots holds, for each snapshot that cannot be read whole, one file that is missing or damaged.
	Snapshots map[int64]string
	// Statistics are the missing statistics files, which no reader needs.
	Statistics []string
	// Files is the sorted list of all that are missing or damaged.
	Files []string
	// Checked counts the files that were looked for, and Unchecked those that are outside
	// the table's locations or encrypted.
	Checked, Unchecked int
}

// Missing follows snapshots to their manifest lists, manifests, and data and delete files.
// It reads each file once, however many snapshots share it. An error means that it could not tell.
func Missing(ctx context.Context, files objects.Store, table *metadata.Table, options Options) (Gaps, error) {
	g := &graph{files: files, within: options.Within, encrypted: table.Encrypted(), numbers: map[string]int32{}, listed: map[string]manifest.Named{}}
	selected := slices.DeleteFunc(slices.Clone(table.Snapshots()), func(s metadata.Snapshot) bool { return options.Snapshots != nil && !options.Snapshots(s) })
	roots := map[int64][]int32{}
	for _, s := range selected {
		r := walk.SnapshotRoots(s)
		roots[s.ID] = g.number(nil, append(r.Lists, r.Manifests...)...)
	}
	var leaves []int32
	statistics := g.number(&leaves, table.StatisticsFiles()...)
	walker := walk.Walker{
		Readers: parallelism, Arrange: g.arrange,
		ReadList: func(ctx context.Context, path string) ([]string, error) { return g.open(ctx, path, g.measure, nil) },
		ReadManifest: func(ctx context.Context, path string) error {
			_, err := g.open(ctx, path, manifest.Files, &leaves)
			return err
		},
	}
	if err := walker.Walk(ctx, walk.SnapshotRoots(selected...)); err != nil {
		return Gaps{}, err
	}
	if err := g.lookFor(ctx, leaves, options.Borrowed); err != nil {
		return Gaps{}, err
	}
	for _, n := range g.inner {
		if f := g.nodes[n]; f.lacks == "" {
			f.lacks = g.firstGap(f.names)
		}
	}
	return g.gaps(roots, statistics), nil
}

// graph holds a table's files, and which names which. They are numbered, since every manifest list
// repeats most of the one before it.
type graph struct {
	files     objects.Store
	within    func(objects.Location) bool
	encrypted bool
	// inner are the manifests and then the lists, and reading those of them that are being read.
	inner   []int32
	reading map[objects.Location][]*node

	mu      sync.Mutex
	numbers map[string]int32
	nodes   []*node
	// listed has what their lists say of manifests.
	listed map[string]manifest.Named
}

type node struct {
	path    string
	checked bool
	// names are the files that this one lists.
	names []int32
	// lacks is a file that is missing: this one, or one that it leads to.
	lacks string
}

// number returns the numbers of files, and adds those that are new to a queue, unless that is nil.
func (g *graph) number(queue *[]int32, paths ...string) []int32 {
	g.mu.Lock()
	defer g.mu.Unlock()
	numbers := make([]int32, len(paths))
	for i, path := range paths {
		n, known := g.numbers[path]
		if !known {
			n = int32(len(g.nodes)) //nolint:gosec // memory ends long before 31 bits do
			g.numbers[path], g.nodes = n, append(g.nodes, &node{path: path})
		}
		if !known && queue != nil {
			*queue = append(*queue, n)
		}
		numbers[i] = n
	}
	return numbers
}

// own returns those of some files that may be looked at, by their locations.
func (g *graph) own(numbers []int32) map[objects.Location][]*node {
	own := make(map[objects.Location][]*node, len(numbers))
	for _, n := range numbers {
		if at, err := objects.ParseFile(g.nodes[n].path); err == nil && g.mayRead(at) {
			own[at] = append(own[at], g.nodes[n])
			g.nodes[n].checked = true
		}
	}
	return own
}

// inOrder makes the same calls for the same table, so that a run under faults can be repeated.
func inOrder(files map[objects.Location][]*node) []objects.Location {
	return slices.SortedFunc(maps.Keys(files), func(a, b objects.Location) int { return strings.Compare(a.Path, b.Path) })
}

func (g *graph) mayRead(at objects.Location) bool { return g.within == nil || g.within(at) }

// measure decodes a manifest list, and notes its entries.
func (g *graph) measure(list []byte) (paths []string, _ error) {
	all, err := manifest.Names(list)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, m := range all {
		paths, g.listed[m.Path] = append(paths, m.Path), m
	}
	return paths, err
}

func (g *graph) entryOf(path string) manifest.Named {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.listed[path]
}

// arrange returns one spelling of each file that may be read.
func (g *graph) arrange(paths []string) (read []string) {
	numbers := g.number(nil, paths...)
	g.inner, g.reading = slices.Concat(numbers, g.inner), g.own(numbers)
	for _, at := range inOrder(g.reading) {
		read = append(read, g.reading[at][0].path)
	}
	return read
}

// open reads a file, and returns the ones that it names.
func (g *graph) open(ctx context.Context, path string, decode func([]byte) ([]string, error), queue *[]int32) ([]string, error) {
	at, _ := objects.ParseFile(path) // own has parsed it
	content, err := g.files.Get(ctx, at, manifest.MaxBytes)
	if err != nil && !errors.Is(err, objects.ErrNotFound) {
		return nil, err
	}
	paths, damage := decode(content)
	names := g.number(queue, paths...)
	for _, f := range g.reading[at] {
		switch {
		case damage == nil && g.entryOf(f.path).CheckWhole(content, len(paths)) == nil:
			f.names = names
		case err == nil && g.encrypted:
			f.checked = false
		default:
			f.lacks = f.path
		}
	}
	return paths, nil
}

func (g *graph) firstGap(numbers []int32) string {
	for _, n := range numbers {
		if g.nodes[n].lacks != "" {
			return g.nodes[n].lacks
		}
	}
	return ""
}

func (g *graph) gaps(roots map[int64][]int32, statistics []int32) Gaps {
	gaps := Gaps{Snapshots: map[int64]string{}}
	for id, numbers := range roots {
		if file := g.firstGap(numbers); file != "" {
			gaps.Snapshots[id] = file
		}
	}
	for _, n := range statistics {
		if f := g.nodes[n]; f.lacks != "" {
			gaps.Statistics = append(gaps.Statistics, f.path)
		}
	}
	for _, f := range g.nodes {
		if f.lacks == f.path && f.checked {
			gaps.Files = append(gaps.Files, f.path)
		}
		if f.checked {
			gaps.Checked++
		}
	}
	gaps.Unchecked = len(g.nodes) - gaps.Checked
	slices.Sort(gaps.Files)
	return gaps
}
