package faults

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
)

// bug is a fault that exists only in a build made with -overlay. There BUG, in the new
// text, is true when the environment names it, so one build serves for all.
type bug struct {
	name string
	// breaks is the invariant that has to notice.
	breaks string
	edits  []edit
}

// edit replaces text in a file below internal.
type edit struct{ file, old, new string }

func before(file, text, added string) edit { return edit{file, text, added + "\n" + text} }

const sendTransaction = "tx := store.Transaction{Token: uuid.NewString(), Actions: actions}"

// The bugs in handed appends whose invariants judge other seeds too.
const (
	anyOutcome     = "a waiter that takes a returned append for landed"
	noWithdrawal   = "refusing a waiting append without withdrawing it"
	landsWithdrawn = "landing an append that was withdrawn"
)

var bugs = []bug{
	{"no condition on the swap", "acknowledged changes are there", []edit{before("catalog/txn/write.go", sendTransaction,
		`for i := range actions { if BUG && !ch.fenced { actions[i].If = nil } }`)}},
	{"409 on doubt", "refused changes never appear", []edit{before("catalog/txn/write.go", "return ch.settle(",
		`if BUG { return refusal.New(refusal.CommitFailed, "Commit failed") }`)}},
	{"deleting the file on doubt", "pointers resolve", []edit{
		{"catalog/txn/loop.go", "case !errors.Is(err, refusal.ErrUnknownOutcome):", "case BUG || !errors.Is(err, refusal.ErrUnknownOutcome):"}}},
	{"no fence", "refused changes never appear", []edit{{"catalog/txn/change.go", "if ch.fenced {", "if ch.fenced && !BUG {"}}},
	{"believing the refusal of a second sending", "refused changes never appear", []edit{before("catalog/txn/write.go", "if state.FailedCondition(err) && ch.fenced {",
		`if BUG && state.FailedCondition(err) { return ErrLost }`)}},
	{"taking another's record for its own", "acknowledged changes are there", []edit{
		{"catalog/txn/write.go", "found.Attempt == ch.Token", "(BUG || found.Attempt == ch.Token)"}}},
	{"a transaction written in parts", "transactions are whole", []edit{before("catalog/txn/write.go", sendTransaction,
		`if n := len(ch.Records); BUG && n > 1 && len(actions) == 2*n {
			if err := ch.transact(ctx, pace, []store.Action{actions[0], actions[n]}); err != nil { return err }
			actions = append(append([]store.Action{}, actions[1:n]...), actions[n+1:]...)
		}`)}},
	{"the journal record outside the transaction", "the journal is gapless", []edit{before("catalog/txn/write.go", sendTransaction,
		`if BUG && !ch.fenced && len(actions) == 2 {
			if err := ch.transact(ctx, pace, actions[:1]); err != nil { return err }
			_ = ch.DB.Write(ctx, store.Transaction{Actions: actions[1:]})
			return nil
		}`)}},
	{"the receipt outside the transaction", "a key takes effect once", []edit{
		{"catalog/txn/change.go", `if ch.loop.Idempotency.Key != "" {`, `if ch.loop.Idempotency.Key != "" && !BUG {`},
		before("catalog/txn/loop.go", "ch.tidy(ctx, ch.AfterLanding)", `if BUG { _, _ = Conclude(ctx, ch.loop, result, nil) }`)}},
	{"no memory of a resent commit", "linearizable", []edit{
		{"catalog/resend.go", "return t.Commit.Repeats(t.Base)", "return !BUG && t.Commit.Repeats(t.Base)"}}},
	{"a page of events that loses one", "events match the journal", []edit{before("events/delivery/delivery.go", "events := make([]event.Event, len(page.Records))",
		`if BUG && len(page.Records) > 0 { page.Records = page.Records[1:] }`)}},
	{"expiry that deletes what a live snapshot shares", "needed files exist", []edit{
		{"maintenance/reach/dispose.go", "case !d.Needs(at) &&", "case (BUG || !d.Needs(at)) &&"}}},
	{"a sweep that goes by the table as it was before the lease", "needed files exist", []edit{
		before("maintenance/reach/sweep.go", "if err := w.KeepTable(leased,", `if BUG { return do(leased, remove) }`)}},
	{"orphan removal without a safety age", "needed files exist", []edit{
		{"maintenance/orphans/survey.go", "case entry.Modified.IsZero() || !entry.Modified.Before(cutoff):", "case !BUG && !entry.Modified.Before(cutoff):"}}},
	{"a commit on a parent that has expired", "needed files exist", []edit{{"catalog/commit.go", "if !missing {", "if BUG || !missing {"}}},
	{"appends that share a swap and not their manifests", rowsOnce, []edit{
		{"iceberg/rebase/batch.go", "b.heads[p.Branch] = head{location, list.Manifests, tail}", "if !BUG { b.heads[p.Branch] = head{location, list.Manifests, tail} }"}}},
	{"a rebased manifest that keeps its row ids", uniqueNumbers, []edit{before("iceberg/rebase/batch.go", "content, rowIDs, tail, err := list.EncodeOnto(",
		`if BUG { copy(list.Manifests, p.added); list.Manifests[0].SequenceNumber = place.SequenceNumber }`)}},
	{anyOutcome, "acknowledged changes are there", []edit{
		before("catalog/rebase_handover.go", "switch ended.Outcome {", `if BUG && ended.Outcome == item.AppendReturned { return Result{MetadataLocation: a.pointer.MetadataLocation}, nil }`)}},
	// The withdrawal of earlier sendings would make up for it.
	{noWithdrawal, "refused changes never appear", []edit{{"catalog/rebase_handover.go", `if ended.Outcome == "" {`, `if ended.Outcome == "" && !BUG {`},
		{"catalog/resend.go", "len(targets) == 1 &&", "!BUG && len(targets) == 1 &&"}}},
	{landsWithdrawn, "refused changes never appear", []edit{before("catalog/rebase_stack.go", "tx.Handovers = append(", `if BUG { landed.If = nil }`)}},
	{"not ending an append that has landed", markedAsLanded, []edit{{"catalog/rebase_stack.go", "if a.stored == (store.Key{}) {", "if BUG || a.stored == (store.Key{}) {"}}},
	{"refusing a resend without withdrawing the first sending", withdrawnByResend, []edit{
		{"catalog/resend.go", "t.mayBeHandedOver() && !t.repeats()", "!BUG && t.mayBeHandedOver() && !t.repeats()"}}},
	{"a leader that overlooks the note of a refusal", withdrawnByResend, []edit{
		{"catalog/handover/handover.go", `return a.Commit == stored.Text("commit")`, `return !BUG && a.Commit == stored.Text("commit")`}}},
	{"rebasing whatever the summary says", onlyPlain, []edit{before("iceberg/metadata/append.go", `if operation := summary["operation"]`, `if BUG { return nil }`)}},
	{"no memory of the client's list", landsUnrefused, []edit{{"iceberg/metadata/append.go", `original != "" {`, `original != "" && !BUG {`}}},
	{"compaction that overlooks a conflict", rowsUnchanged, []edit{{"maintenance/compact/swap.go", "!allows(", "!BUG && !allows("}}},
	{"a merge of manifests that have been replaced", rowsUnchanged, []edit{
		{"maintenance/compact/manifests.go", "listed[m.Path] != 1", "!BUG && listed[m.Path] != 1"}}},
	{"a gate that ignores loans", namedFilesExist, []edit{{"catalog/custody/gate.go", "d.loans.Keeps(at)", "!BUG && d.loans.Keeps(at)"}}},
	{"a gate that ignores an export", namedFilesExist, []edit{
		{"catalog/custody/gate.go", "case t.Consent.Standing", "case !(BUG && t.Consent.Standing == Exported) && t.Consent.Standing"}}},
	{"a gate that ignores another writer", namedFilesExist, []edit{{"catalog/custody/writers.go", "case h.isOtherWriters(o):", "case !BUG && h.isOtherWriters(o):"}}},
	{"a gate that takes a registration for consent", needsConsent, []edit{
		{"catalog/custody/gate.go", "t.Consent.Standing != Given", "t.Consent.Standing != Given && !(BUG && t.Consent.Standing == Arrived)"}}},
	{"a registration that ignores the lease", namedFilesExist, []edit{{"catalog/claim/takeover.go", "s.HeldAt(l.tx.Now) && !s.Purge", "!BUG && s.HeldAt(l.tx.Now) && !s.Purge"}}},
	{"loans that end when an exported borrower goes back", namedFilesExist, []edit{
		{"migrate/transfer/export.go", "Exported: p.MetadataLocation}", "Exported: map[bool]string{false: p.MetadataLocation}[BUG]}"}}},
	{"loans that end with the borrower's drop", namedFilesExist, []edit{
		{"catalog/deletion/loans.go", "t.UntilMS > db.Config.Now().UnixMilli()", "!BUG && t.UntilMS > db.Config.Now().UnixMilli()"}}},
}

const (
	bugVariable = "SERAC_PLANTED_BUG"
	// huntSeeds is many times what the rarest bug needs. A hunt ends at the first find.
	huntSeeds = "1-1000"
)

// huntsAmong narrows a hunt to the seeds in which an invariant has something to judge, or a bug something to break.
var huntsAmong = map[string]string{
	"needed files exist": maintainedVariable,
	rowsOnce:             rebasedVariable, uniqueNumbers: rebasedVariable, onlyPlain: rebasedVariable, landsUnrefused: rebasedVariable,
	anyOutcome: rebasedVariable, noWithdrawal: rebasedVariable, landsWithdrawn: rebasedVariable, markedAsLanded: rebasedVariable, withdrawnByResend: rebasedVariable,
	namedFilesExist: lakeVariable, needsConsent: lakeVariable, rowsUnchanged: lakeVariable,
}

// knownSeeds are tried first. A change to the catalog's calls or to the workload outdates
// them, which costs only time.
var knownSeeds = map[string]int{
	anyOutcome:     31,
	noWithdrawal:   1,
	landsWithdrawn: 1,

	"a leader that overlooks the note of a refusal":           7,
	"not ending an append that has landed":                    49,
	"refusing a resend without withdrawing the first sending": 7,
	"409 on doubt":                                              1,
	"a commit on a parent that has expired":                     45,
	"a gate that ignores an export":                             38,
	"a gate that ignores another writer":                        14,
	"a gate that ignores loans":                                 2,
	"a gate that takes a registration for consent":              26,
	"a merge of manifests that have been replaced":              14,
	"a page of events that loses one":                           1,
	"a rebased manifest that keeps its row ids":                 1,
	"a registration that ignores the lease":                     122,
	"a sweep that goes by the table as it was before the lease": 15,
	"a transaction written in parts":                            6,
	"appends that share a swap and not their manifests":         1,
	"believing the refusal of a second sending":                 19,
	"compaction that overlooks a conflict":                      44,
	"deleting the file on doubt":                                70,
	"expiry that deletes what a live snapshot shares":           1,
	"loans that end when an exported borrower goes back":        782,
	"loans that end with the borrower's drop":                   122,
	"no condition on the swap":                                  1,
	"no fence":                                                  106,
	"no memory of a resent commit":                              4,
	"no memory of the client's list":                            7,
	"orphan removal without a safety age":                       60,
	"rebasing whatever the summary says":                        1,
	"taking another's record for its own":                       4,
	"the journal record outside the transaction":                1,
	"the receipt outside the transaction":                       4,
}

func TestPlantedBugsAreCaught(t *testing.T) {
	binary := buildWithBugs(t)
	t.Run("none", func(t *testing.T) {
		if output, err := runSeeds(t.Context(), t, binary, "", "1-10").CombinedOutput(); err != nil {
			t.Fatalf("the build fails with every bug turned off: %v\n%s", err, output)
		}
	})
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			if seed, known := knownSeeds[b.name]; known && b.hunt(t, binary, fmt.Sprint(seed)) != "" {
				return
			}
			seed := b.hunt(t, binary, huntSeeds)
			if seed == "" {
				t.Fatalf("seeds %s showed no violation of %q", huntSeeds, b.breaks)
			}
			t.Logf("to save this search, put in knownSeeds: %q: %s,", b.name, seed)
		})
	}
}

// hunt returns the first of the seeds in which the bug is caught, or "".
func (b bug) hunt(t *testing.T, binary, seeds string) (seed string) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	hunt := runSeeds(ctx, t, binary, b.name, seeds)
	if only := cmp.Or(huntsAmong[b.breaks], huntsAmong[b.name]); only != "" {
		hunt.Env = append(hunt.Env, only+"=1")
	}
	output, err := hunt.StdoutPipe()
	rig.Must(t, err)
	hunt.Stderr = os.Stderr
	rig.Must(t, hunt.Start())
	defer func() { stop(); _ = hunt.Wait() }() // it fails, or is killed
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, number, ok := strings.Cut(lines.Text(), "/bbolt/"); ok && strings.HasPrefix(lines.Text(), "=== RUN") {
			seed = number
		}
		if strings.Contains(lines.Text(), fmt.Sprintf("violation of %q", b.breaks)) {
			return seed
		}
	}
	return ""
}

func runSeeds(ctx context.Context, t *testing.T, binary, bug, seeds string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, "-test.v", "-test.cpu=1", "-test.run=NoFault/bbolt")
	// A process that is killed leaves its files, so they go in a folder of this one's.
	cmd.Env = append(os.Environ(), bugVariable+"="+bug, seedsVariable+"="+seeds, folderVariable+"="+scratchFolder(t))
	return cmd
}

func buildWithBugs(t *testing.T) string {
	internal, err := filepath.Abs("../../internal")
	rig.Must(t, err)
	sources := map[string][]byte{}
	for _, b := range bugs {
		for _, e := range b.edits {
			path := filepath.Join(internal, e.file)
			if sources[path] == nil {
				sources[path], err = os.ReadFile(path)
				rig.Must(t, err)
			}
			if n := bytes.Count(sources[path], []byte(e.old)); n != 1 {
				t.Fatalf("to plant %q, %s must hold %q once, and holds it %d times; adapt the bug to the code", b.name, e.file, e.old, n)
			}
			planted := strings.ReplaceAll(e.new, "BUG", fmt.Sprintf("(plantedBug == %q)", b.name))
			sources[path] = bytes.Replace(sources[path], []byte(e.old), []byte(planted), 1)
			dir := filepath.Dir(path)
			sources[filepath.Join(dir, "planted.go")] = fmt.Appendf(nil, "package %s\nimport \"os\"\nvar plantedBug = os.Getenv(%q)\n", filepath.Base(dir), bugVariable)
		}
	}
	dir, replace := t.TempDir(), map[string]string{}
	for path, source := range sources {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), ".go"))
		rig.Must(t, os.WriteFile(replace[path], source, 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	rig.Must(t, err)
	overlayPath, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "planted.test")
	rig.Must(t, os.WriteFile(overlayPath, overlay, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlayPath, "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("the planted bugs do not compile: %v\n%s", err, output)
	}
	return binary
}
