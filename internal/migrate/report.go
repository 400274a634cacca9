package migrate

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/objects"
)

// Outcome is what became of a namespace, table or view.
type Outcome string

// The outcomes. Those up to Dropped are the management API's.
const (
	Imported  Outcome = "imported"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Ahead     Outcome = "ahead"
	Renamed   Outcome = "renamed"
	Dropped   Outcome = "dropped"
	Adopted   Outcome = "adopted"
	Skipped   Outcome = "skipped"
	// Contested is a table that was adopted, and then written at its source.
	Contested Outcome = "contested"
	Failed    Outcome = "failed"
	// Exported is something that an export wrote to its target.
	Exported Outcome = "exported"
)

// Outcomes has them all, in the order of a report.
var Outcomes = []Outcome{Exported, Imported, Adopted, Updated, Unchanged, Ahead, Renamed, Dropped, Skipped, Contested, Failed}

const namespaceKind = "namespace"

// Result is about one namespace, table or view, by its name in Serac.
type Result struct {
	Kind     string  `json:"kind"`
	Name     string  `json:"name"`
	Outcome  Outcome `json:"outcome"`
	Reason   string  `json:"reason,omitempty"`
	Location string  `json:"metadata-location,omitempty"`
}

func (r Result) is(outcome Outcome, reason string) Result {
	r.Outcome, r.Reason = outcome, reason
	return r
}

func (r Result) failed(err error) Result { return r.is(Failed, messageOf(err)) }

// messageOf leaves out the status of a refusal that speaks for itself.
func messageOf(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Type != "" && refusal.Message != "" {
		return strings.Replace(err.Error(), refusal.Error(), refusal.Message, 1)
	}
	return err.Error()
}

// Report is all that a run did, or in a dry run would do.
type Report struct {
	Source string `json:"source,omitempty"`
	DryRun bool   `json:"dry-run"`
	// Stopped says why the run ended early. What it did not finish has no result.
	Stopped string `json:"stopped,omitempty"`
	// Counts are by kind, and then by outcome.
	Counts  map[string]map[Outcome]int `json:"counts"`
	Results []Result                   `json:"results"`

	mu sync.Mutex
}

// add ignores a failure that the end of the run may have caused.
func (r *Report) add(ctx context.Context, result Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if result.Outcome != Failed || ctx.Err() == nil {
		r.Results = append(r.Results, result)
	}
}

func (r *Report) finish(ctx context.Context) {
	if ctx.Err() != nil {
		r.Stopped = context.Cause(ctx).Error()
	}
	slices.SortStableFunc(r.Results, func(a, b Result) int { return strings.Compare(a.Name, b.Name) })
	r.Counts = map[string]map[Outcome]int{}
	for _, result := range r.Results {
		if r.Counts[result.Kind] == nil {
			r.Counts[result.Kind] = map[Outcome]int{}
		}
		r.Counts[result.Kind][result.Outcome]++
	}
}

// Count returns how many things of any kind had an outcome.
func (r *Report) Count(outcome Outcome) (n int) {
	for _, counts := range r.Counts {
		n += counts[outcome]
	}
	return n
}

// Cause is a group of results with the same outcome and, apart from names and paths, the same reason.
type Cause []Result

// particular matches the words of a reason that differ from table to table.
var particular = regexp.MustCompile(`"(\\.|[^"\\])*"|\S*([/\d]|\.[^\s.])\S*`)

// Causes groups the results that have a reason. Failures come last, where a terminal shows them.
func (r *Report) Causes() (causes []Cause) {
	index := map[string]int{}
	for _, result := range r.Results {
		if result.Reason == "" {
			continue
		}
		key := string(result.Outcome) + " " + result.pattern()
		if _, ok := index[key]; !ok {
			index[key], causes = len(causes), append(causes, nil)
		}
		causes[index[key]] = append(causes[index[key]], result)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Or(slices.Index(Outcomes, a[0].Outcome)-slices.Index(Outcomes, b[0].Outcome), len(a)-len(b))
	})
	return causes
}

func (r Result) pattern() string {
	reason := r.Reason
	// A name or a path with a space in it is still one word.
	if at, err := objects.Parse(r.Location); err == nil && at.Parent().Parent().Path != "" {
		reason = strings.ReplaceAll(reason, at.Parent().Parent().Path, "/")
	}
	if strings.Contains(r.Name, " ") {
		reason = strings.ReplaceAll(reason, r.Name, "/")
	}
	words := strings.Fields(reason)
	for i, word := range words {
		if strings.Trim(word, ",:;") == r.Name {
			words[i] = "/"
		}
	}
	return particular.ReplaceAllString(strings.Join(words, " "), "/")
}

// Folders returns, for each bucket or disk, the deepest folder that holds all of a cause's tables.
func (c Cause) Folders() (folders []string) {
	common := map[objects.Location]objects.Location{}
	for _, result := range c {
		at, err := objects.Parse(result.Location)
		if err != nil {
			continue
		}
		top := objects.Location{Scheme: at.Scheme, Bucket: at.Bucket}
		folder, ok := common[top]
		if !ok {
			folder = at.Parent().Parent().Parent()
		}
		for !folder.Contains(at) {
			folder = folder.Parent()
		}
		common[top] = folder
	}
	for _, folder := range common {
		folders = append(folders, folder.String())
	}
	slices.Sort(folders)
	return folders
}
