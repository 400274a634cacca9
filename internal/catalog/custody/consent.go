package custody

import (
	"fmt"
	"maps"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

// Standing says whether the catalog has consent to delete a table's files, and if not, why.
type Standing string

// The standings.
const (
	// Given is that of a table that was created here, or whose manager has said so here.
	Given Standing = "given"
	// Arrived is that of a table that was registered or imported.
	Arrived   Standing = "arrived"
	Withdrawn Standing = "withdrawn"
	Exported  Standing = "exported"
	// Unguarded is that of a table over which an earlier file was registered that lacks one of its guards.
	Unguarded Standing = "unguarded"
	// Contested is that of a table that another catalog has written to.
	Contested Standing = "contested"
)

// Consent records whether Serac may delete a table's files. It is kept on the pointer, since a
// metadata file can be handed to any catalog.
type Consent struct {
	Standing Standing `dynamodbav:"standing"`
	// Detail is the catalog that the table was exported to, the file that another catalog wrote, or the guard that was lifted.
	Detail string `dynamodbav:"detail,omitempty"`
	// Exported is the metadata file that the last export handed out.
	Exported string `dynamodbav:"exported,omitempty"`
	// AtMS is when it was given. What other catalogs wrote until then is no sign of another writer.
	AtMS int64 `dynamodbav:"at,omitempty"`
	// JudgedMS is the time up to which a roll-forward has taken or given up what this entry wrote before a restore.
	JudgedMS int64 `dynamodbav:"judged,omitempty"`
	// Ignored are the switches that were on in the file that arrived, and that nobody has set here since.
	Ignored []string `dynamodbav:"ignored,omitempty"`
}

// OnArrival returns the consent of a table whose metadata, with these properties, someone else wrote.
func OnArrival(properties map[string]string) Consent {
	c := Consent{Standing: Arrived}
	for _, p := range switches {
		if property.SetsOn(properties, p.Name) {
			c.Ignored = append(c.Ignored, p.Name)
		}
	}
	return c
}

// OnFinding returns the consent of a table in whose folder a search has found a file.
func OnFinding(file string) Consent {
	if parseNote(file).Kind == exportNote {
		return Consent{Standing: Exported, Detail: "a catalog that a restore forgot"}
	}
	return Consent{Standing: Contested, Detail: file}
}

// switches let Serac change or delete a table's files. Those that are off, and serac.protected,
// only guard the table, so they hold wherever it goes.
var switches = []*property.Property{property.RebaseAppends, property.Maintenance, property.Compact, property.Manifests, property.Expire, property.Orphans}

// Reason says why there is no consent, and how to give it. It is "" if there is.
func (c Consent) Reason() string {
	cure := "; to give this catalog its files, run `serac own` or set " + property.OwnsFiles.Name + "=true here"
	switch c.Standing {
	case Given:
		return ""
	case Arrived:
		return "the table was registered or imported" + cure
	case Withdrawn:
		return "the table's property " + property.OwnsFiles.Name + " was taken back" + cure
	case Unguarded:
		return fmt.Sprintf("a file was registered over the table that does not keep %s%s", c.Detail, cure)
	case Exported:
		return fmt.Sprintf("the table was exported to %.200q%s", c.Detail, cure)
	case Contested:
		return fmt.Sprintf("another catalog writes to the table, as %.300q shows%s", c.Detail, cure)
	}
	return fmt.Sprintf("a later release of Serac has marked the table as %.40q", c.Standing)
}

// MovedAway reports whether the table lives in another catalog. Then no job may even add to its folder.
func (c Consent) MovedAway() bool { return c.Standing == Exported || c.Standing == Contested }

// InForce returns a table's properties without the ignored switches.
func (c Consent) InForce(properties map[string]string) map[string]string {
	if len(c.Ignored) == 0 {
		return properties
	}
	rest := maps.Clone(properties)
	maps.DeleteFunc(rest, func(name, _ string) bool {
		return property.SetsOn(properties, name) && slices.Contains(c.Ignored, name)
	})
	return rest
}

// Setting returns the consent after someone with manage sets some of a table's properties, and whether that is another.
func (c Consent) Setting(before, sets map[string]string, atMS int64) (_ Consent, changed bool) {
	if len(sets) == 0 || (c.Standing == Given && len(c.Ignored) == 0) {
		return c, false
	}
	inPassing := c.repeatsInPassing(before, sets)
	means := func(name string) bool {
		return property.SetsOn(sets, name) && (!inPassing || sets[name] != before[name])
	}
	next := c
	next.Ignored = slices.DeleteFunc(slices.Clone(c.Ignored), means)
	if means(property.OwnsFiles.Name) && c.Standing != Given {
		next.Standing, next.Detail, next.Exported, next.AtMS = Given, "", "", atMS
	}
	return next, c.differs(next)
}

// repeatsInPassing reports whether a commit only repeats values on its way to something else, as
// a program does that sends back all of a table's properties with one more. For a table that lives
// in another catalog, any property that is not Serac's shows that.
func (c Consent) repeatsInPassing(before, sets map[string]string) bool {
	repeated, others, otherChanges := 0, false, false
	for name, value := range sets {
		old, had := before[name]
		if had {
			repeated++
		}
		if !property.IsSerac(name) {
			others, otherChanges = true, otherChanges || !had || old != value
		}
	}
	return (c.MovedAway() && others) || (repeated == len(before) && otherChanges)
}

// Removing returns the consent after a change of properties that takes back what gave it, or an ignored switch.
func (c Consent) Removing(before, after map[string]string) (_ Consent, changed bool) {
	next := c
	next.Ignored = slices.DeleteFunc(slices.Clone(c.Ignored), func(name string) bool { return !property.SetsOn(after, name) })
	if c.Standing == Given && property.OwnsFiles.IsTrue(before) && !property.OwnsFiles.IsTrue(after) {
		next.Standing = Withdrawn
	}
	return next, c.differs(next)
}

func (c Consent) differs(next Consent) bool {
	return next.Standing != c.Standing || len(next.Ignored) != len(c.Ignored)
}

// LiftedGuard names a property or a ref by which one state of a table keeps files and another does not, or returns "".
func LiftedGuard(from, to *metadata.Table) string {
	before, after := from.Properties(), to.Properties()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if p := property.Named(name); p != nil && after[name] != before[name] && keepsFiles(p, before, after) {
			return fmt.Sprintf("%s=%.40s", name, before[name])
		}
	}
	for _, g := range property.Guards() {
		if _, set := after[g.Name]; set && g.KeepsLess(after, before) {
			return "what " + g.Name + " did"
		}
	}
	for _, name := range from.RefNames() {
		if _, kept := to.Ref(name); !kept && name != "main" {
			return fmt.Sprintf("the ref %.100q", name)
		}
	}
	return ""
}

// keepsFiles is for a property whose value changes. One that goes leaves the table to what it inherits, which can be less.
func keepsFiles(p *property.Property, before, after map[string]string) bool {
	_, stays := after[p.Name]
	switch p {
	case property.OwnsFiles, property.Maintenance, property.Expire, property.Orphans, property.GCEnabled:
		return !property.SetsOn(before, p.Name)
	case property.ExpireGrace, property.OrphansMinAge:
		return p.KeepsLess(after, before)
	}
	return p.Guard && (!stays || p.KeepsLess(after, before))
}
