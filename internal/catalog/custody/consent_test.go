package custody_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/deletion"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

func export(s *scene) { s.Client.Export("db", "t").Is(200) }

func TestWhatGivesConsentAndWhatEndsIt(t *testing.T) {
	for name, c := range map[string]struct {
		reason  string
		prepare func(*scene)
	}{
		"created here": {"", func(*scene) {}},
		"exported":     {`exported to "the other catalog"`, export},
		"exported and taken back": {"", func(s *scene) {
			export(s)
			s.set(owns, "true")
		}},
		"exported with the property, which is set again": {"", func(s *scene) {
			s.set(owns, "true")
			export(s)
			s.set(owns, "TRUE")
		}},
		"exported with the property, which a writer sends back": {"exported", func(s *scene) {
			s.set(owns, "true")
			export(s)
			s.Client.Holder("writers", "write", rig.On("db", "t")).Post(killpoints.Path, rig.Updates(rig.SetProperty(owns, "true"))).Is(200)
		}},
		"exported with the property, which a manager sends back with the others": {"exported", func(s *scene) {
			s.set(owns, "true")
			export(s)
			s.sendBack()
		}},
		"arrived with the property, which a manager sends back with one more": {"registered or imported", func(s *scene) {
			s.set(owns, "true")
			s.registerAnew()
			s.sendBack("comment", "new")
		}},
		"arrived without the property, which is sent with all the others": {"", func(s *scene) {
			s.registerAnew()
			s.sendBack(owns, "true", "comment", "new")
		}},
		"exported, and rolled back to when it had the property": {"exported", func(s *scene) {
			s.set(owns, "true")
			s.set("comment", "later")
			export(s)
			s.Client.RollBack("db", "t", 4, nil).Is(200)
		}},
		"exported, dropped and restored": {"exported", func(s *scene) {
			export(s)
			s.Client.Delete(killpoints.Path).Is(204)
			s.Client.Undrop(s.id, nil).Is(200)
		}},
		"exported, and its own file registered over it": {"exported", func(s *scene) {
			export(s)
			s.Client.Register("db", "t", s.Load().MetadataLocation, true).Is(200)
		}},
		"arrived with the property": {"registered or imported", func(s *scene) {
			s.set(owns, "true")
			s.registerAnew()
			s.set("comment", "a commit that says nothing of it")
		}},
		"arrived with the property, which is set here": {"", func(s *scene) {
			s.set(owns, "true")
			s.registerAnew()
			s.set(owns, "true")
		}},
		"given and taken back": {"was taken back", func(s *scene) {
			s.registerAnew()
			s.set(owns, "true")
			s.Update(rig.Object{"action": "remove-properties", "removals": []string{owns}})
		}},
		"created here, and told that the files are not its own": {owns + " is false", func(s *scene) { s.set(owns, "false") }},
		"its own earlier file registered over it": {"", func(s *scene) {
			file := s.Load().MetadataLocation
			s.set("comment", "a mistake")
			s.Client.Register("db", "t", file, true).Is(200)
		}},
		"another catalog's file registered over it": {"registered or imported", func(s *scene) {
			s.set(owns, "true")
			s.Client.Register("db", "t", s.commitElsewhere(s.Load().MetadataLocation, "metadata"), true).Is(200)
		}},
	} {
		t.Run(name, func(t *testing.T) { eachDeleter(t, c.reason, c.prepare) })
	}
}

func TestAnExportIsOnRecordOnce(t *testing.T) {
	s := local(t)
	s.Client.Holder("writers", "write", rig.On("db", "t")).Export("db", "t").Is(403)
	s.Client.Post(rig.Management+"namespaces/db/exports", rig.Object{"name": "t", "to": " "}).Fails(400, "BadRequestException", "Invalid target")
	same(t, s.status().FilesStay, "")
	export(s)
	export(s)
	events := s.events(journal.Exported)
	same(t, len(events), 1)
	says(t, events[0].Reason, `exported to "the other catalog"`)
	same(t, events[0].MetadataLocation, s.Load().MetadataLocation)
	status := s.status()
	same(t, status.FilesStay, events[0].Reason)
	for _, finding := range status.Health {
		same(t, finding.Obstacle, events[0].Reason)
	}
}

func TestSwitchesThatArriveAreOffUntilTheyAreSetHere(t *testing.T) {
	const compact, expire, orphans = "serac.maintenance.compact", "serac.maintenance.expire", "serac.maintenance.orphans"
	s := local(t, compact, "true", expire, "True", orphans, "false")
	s.Client.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{orphans: "true"}}).Is(204)
	switches := func() []string { p := s.status().Policy; return []string{p[compact], p[expire], p[orphans]} }
	s.registerAnew()
	s.set(owns, "true")
	same(t, switches(), []string{"", "", "false"})
	same(t, s.status().Ignored, []string{compact, expire})

	s.Client.Holder("writers", "write", rig.On("db", "t")).Post(killpoints.Path, rig.Updates(rig.SetProperty(compact, "true"))).Is(200)
	s.set(expire, "True")
	same(t, switches(), []string{"", "True", "false"})
	s.Update(rig.Object{"action": "remove-properties", "removals": []string{compact}})
	same(t, s.status().Ignored, nil)
}

func TestAnAutoThatArrivesIsOffUntilItIsSetHere(t *testing.T) {
	const all, expire = "serac.maintenance", "serac.maintenance.expire"
	s := local(t, all, "Auto")
	s.Client.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{expire: "false"}}).Is(204)
	switches := func() []string { p := s.status().Policy; return []string{p[all], p[expire]} }
	s.registerAnew()
	s.set(owns, "true")
	writer := s.Client.Holder("writers", "write", rig.On("db", "t"))
	writer.Post(killpoints.Path, rig.Updates(rig.SetProperty(all, "Auto"))).Is(200)
	same(t, switches(), []string{"", "false"})
	same(t, s.status().Ignored, []string{all})

	s.set(all, "Auto")
	same(t, switches(), []string{"Auto", ""})
	same(t, s.status().Ignored, nil)
	writer.Post(killpoints.Path, rig.Updates(rig.SetProperty(all, "off"))).Fails(403, "ForbiddenException", "to change the property "+all)
}

var trimming = []string{"write.metadata.delete-after-commit.enabled", "true", "write.metadata.previous-versions-max", "1"}

func TestACommitDeletesOldMetadataOnlyThroughTheGate(t *testing.T) {
	for name, c := range map[string]struct {
		deletes bool
		prepare func(*scene)
	}{
		"created here": {true, func(*scene) {}},
		"exported":     {false, export},
		"registered":   {false, (*scene).registerAnew},
		"owned":        {true, func(s *scene) { s.registerAnew(); s.set(owns, "true") }},
		"gc off":       {false, func(s *scene) { s.set("gc.enabled", "false") }},
		"gc off above": {false, func(s *scene) {
			s.Client.Post("namespaces/db/properties", rig.Object{"updates": rig.Object{"gc.enabled": "false"}}).Is(200)
		}},
		"paused": {false, func(s *scene) {
			stored, err := store.Encode(item.Header{Epoch: item.FirstEpoch, MaintenancePaused: true})
			rig.Must(s.T, err)
			put := store.Action{Verb: store.Put, Key: item.HeaderKey, Item: stored}
			rig.Must(s.T, s.Store.Write(s.T.Context(), store.Transaction{Token: uuid.NewString(), Actions: []store.Action{put}}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := local(t, trimming...)
			c.prepare(s)
			before := s.all()
			for i := range 3 {
				s.set("n", fmt.Sprint(i))
			}
			same(t, len(without(before, s.all())) > 0, c.deletes)
		})
	}
}

func TestAFileThatACommitMayBeDeletingCannotBeRegistered(t *testing.T) {
	s := local(t, trimming...)
	doomed := s.Load().MetadataLocation
	content := s.Read(t, doomed)
	s.set("n", "1")
	s.set("n", "2")
	s.Write(t, doomed, content) // its deletion is still on its way
	s.Client.Register("db", "t", doomed, true).Is(503)
	s.Client.Delete(killpoints.Path).Is(204)
	s.Client.Register("db", "t", doomed, false).Is(503)
	s.Advance(deletion.SweepMargin)
	s.Client.Register("db", "t", doomed, false).Is(200)
}

func TestNobodyTakesALocationWhileItIsSwept(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		s := newScene(t, r)
		file := s.Load().MetadataLocation
		call, err := s.Catalog().BeginMaintenance(t.Context(), "")
		rig.Must(t, err)
		table, err := target.Open(t.Context(), call, naming.Ident{Namespace: naming.Namespace{"db"}, Name: "t"})
		rig.Must(t, err)
		inside := s.Full("inner/metadata/v1.metadata.json")
		other := s.Client.CreateTable("db", "other", rig.Object{"stage-create": true}).Table()
		s.Write(t, inside, fmt.Appendf(nil, `{"format-version":1,"table-uuid":%q,"location":%q,"last-updated-ms":1,"last-column-id":0,
			"schema":{"type":"struct","fields":[]},"partition-spec":[]}`, other.Metadata.UUID, s.Full("inner")))
		rig.Must(t, table.Sweep(t.Context(), func(context.Context, func(objects.Location) error) error {
			s.Client.Export("db", "t").Is(503)
			s.Client.Import("db", "inner", inside, rig.Object{"admit-shared": true}).Is(503)
			s.Client.Delete(killpoints.Path).Is(204)
			s.Client.Register("db", "t", file, false).Is(503)
			s.Client.Import("db", "u", file, nil).Is(503)
			s.Client.CreateTable("db", "v", rig.Object{"location": s.Full("inner")}).Is(503)
			return nil
		}))
		s.Client.Register("db", "t", file, false).Is(200)
	})
}

// sendBack sets all of the table's properties as they are, and some more.
func (s *scene) sendBack(more ...string) {
	all := s.Load().Metadata.Properties
	for pair := range slices.Chunk(more, 2) {
		all[pair[0]] = pair[1]
	}
	s.Update(rig.Object{"action": "set-properties", "updates": all})
}

func TestAnEarlierFileThatLacksAGuardEndsTheConsent(t *testing.T) {
	for want, guard := range map[string]rig.Object{
		owns + "=false":                          rig.SetProperty(owns, "false"),
		"gc.enabled=false":                       rig.SetProperty("gc.enabled", "false"),
		"serac.maintenance.expire=false":         rig.SetProperty("serac.maintenance.expire", "false"),
		"serac.maintenance=off":                  rig.SetProperty("serac.maintenance", "off"),
		"expire.grace-ms=9":                      rig.SetProperty("serac.maintenance.expire.grace-ms", "9"),
		"history.expire.max-snapshot-age-ms=9":   rig.SetProperty("history.expire.max-snapshot-age-ms", "9"),
		"history.expire.min-snapshots-to-keep=2": rig.SetProperty("history.expire.min-snapshots-to-keep", "2"),
		`the ref "hold"`:                         {"action": "set-snapshot-ref", "ref-name": "hold", "type": "tag", "snapshot-id": 1},
	} {
		s := local(t)
		file := s.Load().MetadataLocation
		s.Update(guard)
		s.Client.Register("db", "t", file, true).Is(200)
		says(t, deleters["old"](s).Skipped, want)
		s.set(owns, "true")
		same(t, deleters["old"](s).Counts["deleted-content-files"], 1)
	}
}

func TestConsentThatChangesNoPropertyIsNewsAllTheSame(t *testing.T) {
	s := local(t, owns, "true")
	export(s)
	s.set(owns, "true")
	commits := s.events(journal.Committed)
	last := commits[len(commits)-1]
	same(t, last.Commit.PropertiesChanged, true)
	says(t, last.Reason, "has consent")
}

func TestNoNewTableTakesTheFolderOfOneThatLivesElsewhere(t *testing.T) {
	for _, leave := range []func(*scene){
		func(s *scene) { export(s); s.Client.Delete(killpoints.Path).Is(204) },
		func(s *scene) { s.Client.Post(killpoints.Path+"/unregister", nil).Is(200) },
	} {
		s := local(t)
		file := s.Load().MetadataLocation
		leave(s)
		s.wait()
		s.Client.CreateTable("db", "u", rig.Object{"location": s.Full("data")}).Fails(400, "BadRequestException", "overlaps")
		s.Client.Register("db", "t", file, false).Is(200)
		s.Client.Delete(killpoints.Path).Is(204)
		s.Client.CreateTable("db", "u", rig.Object{"location": s.Full("data")}).Is(200)
	}
}
