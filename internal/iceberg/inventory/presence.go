package inventory

import (
	"context"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// listingWorth is the number of files from which listing their folder, a thousand to a
// request, is likely to be quicker than asking for each.
const listingWorth = 100

// lookFor marks those of some files that are missing.
func (g *graph) lookFor(ctx context.Context, numbers []int32, borrowed func(context.Context, objects.Location) (bool, error)) error {
	unseen := g.own(numbers)
	for _, folder := range g.crowdedFolders(unseen) {
		for entry, err := range g.files.List(ctx, folder) {
			if err != nil {
				return err
			}
			delete(unseen, entry.At)
		}
	}
	for _, n := range numbers {
		f := g.nodes[n]
		at, err := objects.ParseFile(f.path)
		if f.checked || borrowed == nil || err != nil {
			continue
		}
		f.checked, err = borrowed(ctx, at)
		if err != nil {
			return err
		}
		if f.checked {
			unseen[at] = append(unseen[at], f)
		}
	}
	// A listing passes over links, so only this says that a file is missing.
	return parallel.Each(ctx, parallelism, inOrder(unseen), func(ctx context.Context, at objects.Location) error {
		exists, err := g.files.Exists(ctx, at)
		if err == nil && !exists {
			for _, f := range unseen[at] {
				f.lacks = f.path
			}
		}
		return err
	})
}

// crowdedFolders returns the outermost folders of the table that hold many of the files.
func (g *graph) crowdedFolders(files map[objects.Location][]*node) (crowded []objects.Location) {
	if g.within == nil {
		return nil // nothing says how far up the table reaches
	}
	outermost, counts := map[objects.Location]objects.Location{}, map[objects.Location]int{}
	for at := range files {
		folder, known := outermost[at.Parent()]
		if !known {
			for folder = at.Parent(); folder.Path != "" && g.within(folder.Parent()); {
				folder = folder.Parent()
			}
			outermost[at.Parent()] = folder
		}
		counts[folder]++
		if counts[folder] == listingWorth && g.within(folder) {
			crowded = append(crowded, folder)
		}
	}
	return crowded
}
