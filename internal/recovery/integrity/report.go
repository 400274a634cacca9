package integrity

import (
	"fmt"
)

// Report is the outcome of a check that ran to its end.
type Report struct {
	Items int `json:"items"`
	// Entities counts what has a journal: tables, namespaces, roles and the like.
	Entities int `json:"entities"`
	Records  int `json:"records"`
	// Files counts the metadata files that were read.
	Files int `json:"files"`
	// Violations are in a stable order. None means that the catalog is sound.
	Violations []Violation `json:"violations"`
	// Unlisted counts the violations past MaxViolations.
	Unlisted int `json:"unlisted-violations"`
}

// MaxViolations bounds a report, so that a ruined journal does not have to fit in memory.
const MaxViolations = 10_000

// Rule names an invariant. docs/design/recovery.md states each.
type Rule string

// The rules.
const (
	Format      Rule = "format"
	File        Rule = "file"
	Bounds      Rule = "bounds"
	Version     Rule = "version"
	Journal     Rule = "journal"
	Transaction Rule = "transaction"
	Event       Rule = "event"
	Tree        Rule = "tree"
	Claim       Rule = "claim"
	Grant       Rule = "grant"
	Drop        Rule = "drop"
	Property    Rule = "property"
)

var advice = map[Rule]string{
	Format:      "If a later release of Serac wrote it, check with that release; otherwise restore a backup",
	File:        "Put the file back from the bucket's versions or a copy, or register an earlier metadata file with overwrite",
	Bounds:      "Repair it with `serac maintain TABLE --job manifests`, and then repeat any delete or update that ran meanwhile",
	Version:     "Stop its writers, compare it with what `serac audit` shows, and restore a backup if a change is lost",
	Journal:     "Its history and events cannot be trusted there; have consumers read its current state again",
	Transaction: "Find its tables with `serac audit`, and commit the missing part again or roll the others back",
	Event:       "Consumers can miss this change; have them read the current state again",
	Tree:        "Drop no namespace there, and restore a backup",
	Claim:       "Delete no files there and create no table there, and restore a backup",
	Grant:       "Grant the privilege again, and then revoke it if the role should not have it",
	Property:    "Correct or remove the property",
	Drop:        "While it can be restored, undrop it by its id and drop it again; otherwise its files have to be deleted by hand",
}

// Violation is one broken invariant.
type Violation struct {
	Rule Rule `json:"rule"`
	// Entity says what is affected, for people.
	Entity string `json:"entity"`
	Cause  string `json:"cause"`
	Advice string `json:"advice"`
}

func (v Violation) String() string { return fmt.Sprintf("%s: %s. %s", v.Entity, v.Cause, v.Advice) }

func (c *checker) violate(rule Rule, entity any, format string, args ...any) {
	c.add(Violation{rule, fmt.Sprint(entity), fmt.Sprintf(format, args...), advice[rule]})
}

func (c *checker) add(v Violation) {
	if len(c.report.Violations) == MaxViolations {
		c.report.Unlisted++
		return
	}
	c.report.Violations = append(c.report.Violations, v)
}
