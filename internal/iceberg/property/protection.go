package property

import (
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/text/phrase"
)

// maxProtectedTypos reaches serac.protect, serac.protection and serac.is-protected.
const maxProtectedTypos = 4

// MeantToProtect returns the problem of a stored property that looks like an attempt at Protected.
func MeantToProtect(level Level, properties map[string]string) (Problem, bool) {
	for _, problem := range Problems(level, properties) {
		_, edits := phrase.Nearest(problem.Name, []string{Protected.Name})
		resembles := edits <= maxProtectedTypos || strings.Contains(tidy(problem.Name), "protect")
		if resembles && tidy(properties[problem.Name]) != "false" {
			return problem, true
		}
	}
	return Problem{}, false
}

// Guards returns those of Iceberg's properties that keep files from being deleted.
func Guards() []*Property { return []*Property{GCEnabled, MaxSnapshotAge, MinSnapshots, MaxRefAge} }

// KeepsLess reports whether a guard lets more be deleted as a sets it than as b does. One that
// is not set has its default, and one that cannot be read keeps everything.
func (p *Property) KeepsLess(a, b map[string]string) bool { return p.keeps(a) < p.keeps(b) }

func (p *Property) keeps(properties map[string]string) int64 {
	n, err := p.Number(properties)
	if err != nil || p.Type == Boolean && !p.IsTrue(properties) {
		return forever
	}
	return n
}

// Set returns properties in which only this one is set, to a number.
func (p *Property) Set(n int64) map[string]string {
	return map[string]string{p.Name: strconv.FormatInt(n, 10)}
}

// DecidesDeletion reports whether a property has a say in what is protected or deleted. So does a
// misspelling of such a name, since Serac deletes nothing while one is stored.
func DecidesDeletion(name string) bool {
	p := byName[name]
	if p == nil {
		p = meant(name)
	}
	return p != nil && (p.Guard || IsSerac(p.Name) || p == DeleteAfterCommit || p == PreviousVersions)
}
