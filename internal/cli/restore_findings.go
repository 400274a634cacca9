package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/recovery/rollforward"
)

// finding is a rollforward.Finding as --json prints it.
type finding struct {
	Warehouse  string                  `json:"warehouse"`
	Kind       journal.Kind            `json:"kind"`
	Name       string                  `json:"name"`
	New        bool                    `json:"new"`
	Verdict    rollforward.Verdict     `json:"verdict"`
	From       string                  `json:"old-metadata-location,omitzero"`
	To         string                  `json:"metadata-location,omitzero"`
	Commits    int                     `json:"commits,omitzero"`
	Confirmed  bool                    `json:"confirmed"`
	NoConsent  bool                    `json:"without-consent,omitzero"`
	Why        string                  `json:"reason,omitzero"`
	Candidates []rollforward.Candidate `json:"candidates"`
}

func nameOf(f *rollforward.Finding) string {
	if f.Ident.Name == "" {
		return ""
	}
	return dottedName(f.Ident.Namespace, f.Ident.Name)
}

// subject is a finding in a sentence: "new table sales.orders".
func subject(f *rollforward.Finding) string {
	words := strings.TrimSpace(string(f.Kind) + " " + nameOf(f))
	if f.Undrops {
		words = "dropped " + words
	} else if f.New {
		words = "new " + words
	}
	if f.Warehouse != item.DefaultWarehouse && f.Warehouse != "" {
		words += " of the warehouse " + f.Warehouse
	}
	return words
}

func question(f *rollforward.Finding) []string {
	lines := []string{fmt.Sprintf("Files cannot tell what became of the %s: %s.", subject(f), f.Why)}
	for i, c := range f.Candidates {
		facts := "written " + c.Written.Format(time.RFC3339)
		if c.Rows != "" {
			facts += ", rows: " + c.Rows
		}
		if c.Confirmed {
			facts += ", confirmed"
		}
		if c.Damage != "" {
			facts += "; " + c.Damage
		}
		lines = append(lines, fmt.Sprintf("  %d. %s", i+1, c.Location), "     "+facts)
	}
	return lines
}

// sayPlan names every finding, whether the plan has been applied or not.
func (r *restoration) sayPlan(plan *rollforward.Plan) {
	r.behind, r.result.Findings = map[entityName]bool{}, []finding{}
	for _, f := range plan.With(rollforward.Take, rollforward.Ask, rollforward.Failed) {
		if !f.New {
			r.behind[entityName{f.Warehouse, f.Kind, nameOf(f)}] = true
		}
	}
	r.result.Strays, r.result.Purges = plan.Strays, plan.Purges
	unconfirmed, added := 0, 0
	for _, f := range plan.Findings {
		r.result.Findings = append(r.result.Findings, finding{f.Warehouse, f.Kind, nameOf(f), f.New, f.Verdict, f.From, f.To, f.Commits, f.Confirmed, lacksConsent(f), f.Why, f.Candidates})
		r.sayFinding(f)
		if f.Verdict != rollforward.Take && f.Verdict != rollforward.Taken {
			continue
		}
		if !f.Confirmed {
			unconfirmed++
		}
		if f.New && !f.Undrops {
			added++
		}
	}
	if len(plan.Findings) == 0 {
		folders := make([]string, len(plan.Searched))
		for i, folder := range plan.Searched {
			folders[i] = folder.String()
		}
		r.say("No later commit and no new table was found. Looked in: %s", list(folders))
	}
	if unconfirmed > 0 {
		r.say("For %d of them nothing confirms the last commit, and nothing speaks against it. If its writer saw it fail, it lands all the same.", unconfirmed)
	}
	if added > 0 {
		r.say("A drop or a rename leaves no file, so new ones are named after their folders, and dropped ones come back.")
	}
	if slices.ContainsFunc(plan.Findings, lacksConsent) {
		r.say("Serac deletes no file of a table without consent, and its maintenance switches are off. " +
			"If no other catalog uses it, give that once the catalog is served: serac own TABLE --switches")
	}
	if n := len(plan.Strays); n > 0 {
		r.say("Passed over %d metadata files that are copies, unreadable, or of tables that the backup did not have. serac register takes one in:", n)
		for _, file := range plan.Strays[:min(n, shownFiles)] {
			r.say("    %s", file)
		}
	}
	if len(plan.Purges) > 0 {
		r.say("These dropped tables wait for their purge: %s", list(plan.Purges))
	}
}

func (r *restoration) sayFinding(f *rollforward.Finding) {
	commits := fmt.Sprint(f.Commits, " commits")
	if f.Commits == 1 {
		commits = "1 commit"
	}
	consent := ""
	if lacksConsent(f) {
		consent = ", without consent"
	}
	switch v := f.Verdict; {
	case v == rollforward.Take && f.Undrops:
		r.say("The %s was undropped since, and can be brought back%s, at %s", subject(f), consent, f.To)
	case v == rollforward.Taken && f.Undrops:
		r.say("Brought the %s back%s, at %s", subject(f), consent, f.To)
	case v == rollforward.Left && f.Undrops:
		r.say("The %s stays dropped, and its purge goes ahead.", subject(f))
	case v == rollforward.Take:
		r.say("The %s can be rolled forward by %s, to %s", subject(f), commits+consent, f.To)
	case v == rollforward.Taken:
		r.say("Rolled the %s forward by %s, to %s", subject(f), commits+consent, f.To)
	case v == rollforward.Leave:
		r.say("The later files of the %s would be given up.", subject(f))
	case v == rollforward.Left:
		r.say("Gave up the later files of the %s.", subject(f))
	case v == rollforward.Failed:
		r.say("The %s stays as it was: %s", subject(f), f.Why)
	case v == rollforward.Ask:
		for _, line := range question(f) {
			r.say("%s", line)
		}
		take, leave := "FILE", shellWord(nameOf(f))
		if f.NeedsName {
			take = "NAME=FILE"
		}
		if f.New {
			leave = "FILE"
		}
		r.say("  Choose with serac restore --roll-forward %s --take %s, or give them up with --leave %s", r.arguments(), take, leave)
	}
}

// lacksConsent reports whether a table comes back as a registered one does.
func lacksConsent(f *rollforward.Finding) bool {
	return f.Kind == journal.Table && f.To != "" && f.Verdict != rollforward.Failed && !f.Own
}

// entityName tells entities apart across warehouses.
type entityName struct {
	warehouse string
	kind      journal.Kind
	name      string
}
