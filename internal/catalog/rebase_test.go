package catalog_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// rebasing is db.t with the property on and one snapshot, which seen shows.
type rebasing struct {
	*rig.Rig
	*rig.Client
	t    *testing.T
	seen []byte
}

func withRebasing(t *testing.T, r *rig.Rig, version int) rebasing {
	b := rebasing{Rig: r, Client: r.Instance(t), t: t}
	b.CreateNamespace("db").Is(200)
	b.seen = b.CreateTable("db", "t", rig.Object{"properties": rig.Object{"serac.commit.rebase-appends": "true", "format-version": fmt.Sprint(version)}}).Is(200).Body
	b.seen = b.Post(table, b.write(1).Commit).Is(200).Body
	return b
}

// write prepares an append of id rows.
func (b rebasing) write(id int64, edits ...func(rig.Object, *manifest.List)) rig.Appended {
	return rig.RealAppend(b.t, b.Objects, b.seen, id, id, edits...)
}

// head returns the table's snapshots, and the manifests of the last.
func (b rebasing) head() ([]metadata.Snapshot, []manifest.Listed) {
	state, err := metadata.ParseTable(b.Read(b.t, b.Get(table).Table().MetadataLocation))
	rig.Must(b.t, err)
	all := state.Snapshots()
	list, err := manifest.ReadList(b.Read(b.t, all[len(all)-1].ManifestList()))
	rig.Must(b.t, err)
	return all, list.Manifests
}

func TestStaleAppendsAllLandOnceWithNumbersOfTheirOwn(t *testing.T) {
	for version := 1; version <= 3; version++ {
		t.Run(fmt.Sprint(version), func(t *testing.T) { staleAppendsLand(t, version) })
	}
}

func staleAppendsLand(t *testing.T, version int) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		const writers = 8
		b := withRebasing(t, r, version)
		instances := []*rig.Client{b.Client, r.Instance(t)}
		race(writers, func(i int) { instances[i%2].Post(table, b.write(int64(i+2)).Commit).Is(200) })

		snapshots, manifests := b.head()
		same(t, []int{len(snapshots), len(manifests), len(b.Get(table).Table().Chain())}, []int{writers + 1, writers + 1, writers + 1})
		var rows int64
		for i, s := range snapshots {
			m, sequence := manifests[writers-i], int64(i+1)*int64(min(version-1, 1))
			same(t, []int64{m.AddedBy, m.SequenceNumber, m.MinSequenceNumber, s.SequenceNumber}, []int64{s.ID, sequence, sequence, sequence})
			if version == 3 {
				same(t, *m.FirstRowID, rows)
			}
			rows += s.ID
			same(t, s.Summary()["total-records"], fmt.Sprint(rows))
		}
	})
}

func TestAResendOfARebasedAppendIsARepeatEvenWithoutItsList(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		b := withRebasing(t, r, 2)
		b.Post(table, b.write(2).Commit).Is(200)
		stale, inTransaction := b.write(3), map[string]rig.Object{"t": b.write(4).Commit}
		race(4, func(int) { b.Post(table, stale.Commit).Is(200) })
		b.Transact("db", inTransaction).Is(204)
		remove(t, r, stale.List)
		b.Post(table, stale.Commit).Is(200)
		b.Transact("db", inTransaction).Is(204)
		same(t, b.Get(table).Table().Chain(), []int64{4, 3, 2, 1})

		_, _, err := openMaintenance(t, r).Commit(t.Context(), removal(t, 2, 3))
		rig.Must(t, err)
		b.Post(table, stale.Commit).Is(200)
		_, manifests := b.head()
		same(t, len(manifests), 4)
	})
}

func TestOnlyAPlainAppendIsRebased(t *testing.T) { synctest.Test(t, onlyAPlainAppendIsRebased) }

func onlyAPlainAppendIsRebased(t *testing.T) {
	type edit = func(rig.Object, *manifest.List)
	file := func(name string, value any) edit {
		return func(entry rig.Object, _ *manifest.List) { entry["data_file"].(rig.Object)[name] = value }
	}
	r := rig.Local(t)
	b := withRebasing(t, r, 3)
	b.Post(table, b.write(2).Commit).Is(200)
	id := int64(2)
	for _, c := range []struct {
		why    string
		files  edit
		commit func(rig.Appended)
	}{
		{"more than new data", func(e rig.Object, _ *manifest.List) { e["status"] = 0 }, nil},
		{"more than new data", func(e rig.Object, _ *manifest.List) { e["sequence_number"] = 2 }, nil},
		{"more than new data", func(e rig.Object, _ *manifest.List) { e["file_sequence_number"] = 2 }, nil},
		{"more than new data", func(e rig.Object, _ *manifest.List) { e["snapshot_id"] = 1 }, nil},
		{"more than new data", file("first_row_id", 1), nil},
		{"more than new data", file("content", 1), nil},
		{"not as its list says", file("record_count", 1000), nil},
		{"more than new data", func(_ rig.Object, l *manifest.List) { l.Manifests[0].Content = 1 }, nil},
		{"more than new data", func(_ rig.Object, l *manifest.List) { l.Manifests[0].ExistingFiles = new(int32(1)) }, nil},
		{"more than new data", func(_ rig.Object, l *manifest.List) { l.Manifests[1].SequenceNumber = 2 }, nil},
		{"more than new data", func(_ rig.Object, l *manifest.List) { l.Manifests = append(l.Manifests, l.Manifests[0]) }, nil},
		{"lacks the parent's", func(_ rig.Object, l *manifest.List) { l.Manifests = l.Manifests[:1] }, nil},
		{"spec has changed", func(_ rig.Object, l *manifest.List) { l.Manifests[0].SpecID = 1 }, nil},
		{"encrypted", func(_ rig.Object, l *manifest.List) { l.Manifests[0].KeyMetadata = &[]byte{1} }, nil},
		{"format version", func(_ rig.Object, l *manifest.List) { l.FormatVersion = 2 }, nil},
		{"outside the table's", func(_ rig.Object, l *manifest.List) { l.Manifests[0].Path = r.At("other/m.avro") }, nil},
		{"is missing", nil, func(a rig.Appended) { remove(t, r, a.Manifest) }},
		{"damaged", nil, func(a rig.Appended) { r.Write(t, a.List, []byte("text")) }},
		{"deleted-records", nil, func(a rig.Appended) { a.Snapshot()["summary"].(rig.Object)["deleted-records"] = "1" }},
		{"flink.job-id", nil, func(a rig.Appended) { a.Snapshot()["summary"].(rig.Object)["flink.job-id"] = "j" }},
		{metadata.RebasedFrom, nil, func(a rig.Appended) { a.Snapshot()["summary"].(rig.Object)[metadata.RebasedFrom] = "x" }},
		{"overwrite", nil, func(a rig.Appended) { a.Snapshot()["summary"].(rig.Object)["operation"] = "overwrite" }},
		{"schema has changed", nil, func(a rig.Appended) { a.Snapshot()["schema-id"] = 1 }},
		{"encrypted", nil, func(a rig.Appended) { a.Snapshot()["key-id"] = "k" }},
		{"does not assert", nil, func(a rig.Appended) { a.Commit["requirements"] = []rig.Object{} }},
		{"settings differ", nil, func(a rig.Appended) { a.Commit["updates"].([]rig.Object)[1]["min-snapshots-to-keep"] = 2 }},
		{"does more than", nil, func(a rig.Appended) {
			a.Commit["updates"] = append(a.Commit["updates"].([]rig.Object), rig.SetProperty("k", "v"))
		}},
		{"another of its requirements", nil, func(a rig.Appended) {
			a.Commit["requirements"] = append(a.Commit["requirements"].([]rig.Object), rig.Object{"type": "assert-default-spec-id", "default-spec-id": 7})
		}},
	} {
		if id++; c.files != nil {
			b.Post(table, b.write(id, c.files).Commit).Fails(409, "CommitFailedException", c.why)
			continue
		}
		a := b.write(id)
		c.commit(a)
		b.Post(table, a.Commit).Fails(409, "CommitFailedException", c.why)
	}
	b.CreateTable("db", "u", nil).Is(200)
	b.Transact("db", map[string]rig.Object{"t": b.write(100).Commit, "u": rig.Updates(rig.SetProperty("k", "v"))}).Is(409)
	same(t, b.Get(table).Table().Chain(), []int64{2, 1})
	b.Post(table, b.write(101).Commit).Is(200)
}

func TestAnAppendIsNotRebasedOverAnythingButAppends(t *testing.T) {
	for why, between := range map[string]func(rebasing, rig.Appended){
		"operation delete": func(b rebasing, a rig.Appended) {
			a.Snapshot()["summary"].(rig.Object)["operation"] = "delete"
			b.Post(table, a.Commit).Is(200)
		},
		"encrypted": func(b rebasing, a rig.Appended) {
			b.Post(table, a.Commit).Is(200)
			b.Post(table, rig.Updates(rig.SetProperty("encryption.key-id", "k"))).Is(200)
		},
		"no longer leads back": func(b rebasing, _ rig.Appended) { b.RollBack("db", "t", 1, nil).Is(200) },
		"branch main has changed: expected id 1 != 2\"": func(b rebasing, a rig.Appended) {
			b.Post(table, a.Commit).Is(200)
			b.Post(table, rig.Updates(rig.SetProperty("serac.commit.rebase-appends", "false"))).Is(200)
		},
	} {
		b := withRebasing(t, rig.Local(t), 2)
		between(b, b.write(2))
		if reply := b.Post(table, b.write(3).Commit).Is(409); !strings.Contains(strings.ReplaceAll(string(reply.Body), `\"`, `"`), why) {
			t.Errorf("got %s, want %s", reply.Body, why)
		}
	}
}

func TestAParentsListIsCheckedAgainForEachAppend(t *testing.T) {
	r := rig.Local(t)
	b := withRebasing(t, r, 2)
	for id := range int64(2) {
		b.Post(table, b.write(id+2).Commit).Is(200)
	}
	snapshots, _ := b.head()
	stale := b.write(4)
	r.Write(t, snapshots[0].ManifestList(), []byte("text"))
	b.Post(table, stale.Commit).Fails(409, "CommitFailedException", "damaged")
}

func TestTheRebasePropertyIsTrueOrFalse(t *testing.T) {
	b := withRebasing(t, rig.Local(t), 2)
	b.Post(table, rig.Updates(rig.SetProperty("serac.commit.rebase-appends", "yes"))).Fails(400, "BadRequestException", "use true or false")
	b.CreateTable("db", "u", rig.Object{"properties": rig.Object{"serac.commit.rebase-appends": "1"}}).Fails(400, "BadRequestException", "use true or false")
	b.Post(table, rig.Updates(rig.SetProperty("serac.commit.rebase-appends", "FALSE"))).Is(200)
}

func TestOldManifestsGetRowIDsWhenAnUpgradedTableIsRebased(t *testing.T) {
	b := withRebasing(t, rig.Local(t), 2)
	b.Post(table, b.write(2).Commit).Is(200)
	b.Post(table, rig.Updates(rig.Object{"action": "upgrade-format-version", "format-version": 3})).Is(200)
	b.Post(table, b.write(3).Commit).Fails(409, "CommitFailedException", "format version")
	b.seen = []byte(strings.Replace(string(b.seen), `"format-version":2`, `"format-version":3`, 1))
	reply := b.Post(table, b.write(4).Commit).Is(200)
	_, manifests := b.head()
	same(t, []int64{*manifests[0].FirstRowID, *manifests[1].FirstRowID, *manifests[2].FirstRowID}, []int64{0, 4, 6})
	same(t, strings.Contains(string(reply.Body), `"next-row-id":7`), true)
}

func TestAppendersThatWaitShareOneSwapAndKeepTheirOwnRecords(t *testing.T) {
	synctest.Test(t, appendersShareASwap)
}

func appendersShareASwap(t *testing.T) {
	r := rig.Local(t)
	b := withRebasing(t, r, 2)
	b.Post(table, b.write(2).Commit).Is(200)
	var appends []rig.Appended
	for id := range int64(6) {
		appends = append(appends, b.write(id+3))
	}
	var swaps atomic.Int64
	principals := []string{rig.Administrator, rig.Colleague}
	send := func(c *rig.Client, i int) rig.Reply {
		return c.As(principals[i%2]).With("Idempotency-Key", fmt.Sprintf("01890a5d-ac96-774b-bcce-b302099a805%d", i)).Post(table, appends[i].Commit).Is(200)
	}
	c := r.Instance(t, rig.WithEveryWrite(func(send func() error) error { swaps.Add(1); return send() }))
	b.reserveFor(time.Second)
	race(len(appends), func(i int) { send(c, i) })
	same(t, swaps.Load(), 1)
	records := r.Journal(t, r.EntityID(t, "db", "t"))[3:]
	same(t, len(records), len(appends))
	for i, record := range records {
		s := record.Commit.Snapshots[0]
		same(t, []any{record.Principal, record.MetadataLocation, *record.Commit.Refs[0].To}, []any{principals[(s.ID-3)%2], records[0].MetadataLocation, s.ID})
		same(t, record.OldMetadataLocation == record.MetadataLocation, i > 0)
		if got := compared(b.Client, fmt.Sprint("to=", record.Version)); !strings.HasPrefix(got, "Append on main") || strings.Contains(got, "\n") || !strings.HasSuffix(got, fmt.Sprintf("(snapshot %d)", s.ID)) {
			t.Errorf("version %d shows more or less than its own snapshot: %s", record.Version, got)
		}
	}
	b.As(rig.Colleague).With("Idempotency-Key", "01890a5d-ac96-774b-bcce-b302099a8051").Post(table, b.write(20).Commit).Fails(400, "BadRequestException", "already used")
	b.RollBack("db", "t", 5, nil).Fails(400, "BadRequestException", "shares a metadata file with those up to version 9.")
	b.RollBack("db", "t", 3, nil).Is(200)
	b.RollBack("db", "t", 9, nil).Is(200)
	same(t, len(b.Get(table).Table().Chain()), 8)
}

// interrupted runs a function before the second read of a pointer, which is the rebase's, and after a pointer was not found.
type interrupted struct {
	store.Store
	reads     *int
	meanwhile func()
}

func (s interrupted) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if item.IsPointer(key) {
		*s.reads++
		if *s.reads == 2 {
			s.meanwhile()
		}
	}
	stored, err := s.Store.Get(ctx, key)
	if stored == nil && item.IsPointer(key) {
		s.meanwhile()
	}
	return stored, err
}

func TestAnAppendIsRebasedAlthoughItsTableWasDroppedForAMoment(t *testing.T) {
	r := rig.Local(t)
	b := withRebasing(t, r, 2)
	b.Post(table, b.write(2).Commit).Is(200)
	id := r.EntityID(t, "db", "t")
	steps := []func(){func() { b.Delete(table).Is(204) }, func() { b.Undrop(id, rig.Object{}).Is(200) }}
	r.Instance(t, func(config *state.Config) {
		config.Store = interrupted{config.Store, new(int), func() {
			if len(steps) > 0 {
				steps[0]()
				steps = steps[1:]
			}
		}}
	}).Post(table, b.write(3).Commit).Is(200)
	same(t, []any{len(steps), b.Get(table).Table().Chain()}, []any{0, []int64{3, 2, 1}})
}

func TestACommitThatChangesNothingIsInDoubtUntilItsReceiptIsStored(t *testing.T) {
	r := rig.Local(t)
	withTable(t, r)
	c := r.Instance(t, rig.WithWrites(func(func() error) error { return store.ErrInDoubt })).With("Idempotency-Key", "01890a5d-ac96-774b-bcce-b302099a8057")
	c.Post(table, rig.Updates()).Is(500)
	c.Post(table, rig.Updates()).Is(200)
}
