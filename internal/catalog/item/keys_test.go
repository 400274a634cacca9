package item_test

import (
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// The writers and the integrity check share these keys, so only a second spelling shows a change to one.
func TestKeysAreSpelledAsReleasesStoredThem(t *testing.T) {
	k, id := item.Keys{Warehouse: "w"}, naming.Ident{Namespace: []string{"a+b", "c#d"}, Name: "t+1"}
	dropped := &item.Tombstone{Pointer: item.Pointer{ID: "id", Namespace: id.Namespace, Name: id.Name}, Drop: item.Drop{UntilMS: 5}}
	for _, c := range []struct {
		key                          store.Key
		partition, sort, kind, scope string
	}{
		{item.HeaderKey, "catalog", "header", item.HeaderPartition, ""},
		{item.PolicyKey, "policy", "version", item.PolicyPartition, ""},
		{item.WarehouseKey("w"), "warehouse", "w", item.WarehousePartition, ""},
		{item.RoleKey("r"), "role", "r", item.RolePartition, ""},
		{item.ClientKey("c"), "client", "c", item.ClientPartition, ""},
		{store.Key{Partition: item.GrantPartition("r")}, "grant#r", "", item.GrantPrefix, "r"},
		{k.Namespace(id.Namespace), "namespace#w#a b", "c#d", item.NamespacePrefix, "w"},
		{k.Pointer(journal.View, id), "pointer#w#a b\x1fc#d", "t 1", item.PointerPrefix, "w"},
		{k.Pointer(journal.Function, id), "function#w#a b\x1fc#d", "t 1", item.FunctionPrefix, "w"},
		{k.Stage("me", &dropped.Pointer, 5), "stage#w#cbfaa80dafd9e6a6f6e9f7c5", "2744ccd10c7533bd736ad890f9dd5cab2adb27b07d500b9493f29cdc420cb2e0#0000000000005#id", item.StagePrefix, "w"},
		{item.PathKey(objects.Location{Scheme: "s3", Bucket: "b", Path: "x/y"}), "claim#s3://b", "x/y", item.ClaimPrefix, "s3://b"},
		{item.TombstoneKey("w", "id"), "dropped#w", "id", item.TombstonePrefix, "w"},
		{dropped.KeyIn(item.RestorableList, "w"), "restorable#w", "0000000000005#id", item.RestorableList, "w"},
		{dropped.KeyIn(item.PurgeList, "w"), "purge#w", "0000000000005#id", item.PurgeList, "w"},
		{journal.Record{Warehouse: "w", Entity: "id", Version: 7}.Key(), "journal#w#id", "000000000007", item.JournalPrefix, "w"},
		{journal.Record{Warehouse: "w", Entity: "id", AtMS: 5, Attempt: "a"}.Key(), "audit#w#id", "0000000000005#a", item.AuditPrefix, "w"},
		{k.Receipt("me", "key"), "receipt#w#58b3083ace5722d3eec25ae215881bca997151e8886e51321c2036fabfd73ca4", "receipt", item.ReceiptPrefix, "w"},
		{k.Fence("a"), "fence#w#a", "fence", item.FencePrefix, "w"},
		{item.RedoKey("a"), "redo#a", "redo", item.RedoPrefix, "a"},
		{store.Key{Partition: k.Line("id")}, "line#w#id#writers", "", item.LinePrefix, "w"},
		{store.Key{Partition: k.HandedAppends("id", 3)}, "line#w#id#3", "", item.LinePrefix, "w"},
		{k.Lease(&dropped.Pointer), "upkeep#w#id", "sweep", item.MaintenancePrefix, "w"},
		{k.Checkpoint("id", "expire"), "upkeep#w#id", "state#expire", item.MaintenancePrefix, "w"},
		{k.Run("id", 7), "upkeep#w#id", "run#9223372036854775800", item.MaintenancePrefix, "w"},
		{k.Plan("p"), "plan#w#p", "head", item.PlanPrefix, "w"},
	} {
		if c.key != (store.Key{Partition: c.partition, Sort: c.sort}) || item.KindOf(c.key) != c.kind || item.ScopeOf(c.key) != c.scope {
			t.Errorf("%q is of the kind %q in %q; want %q %q", c.key, item.KindOf(c.key), item.ScopeOf(c.key), c.partition, c.sort)
		}
	}
}

func TestARecordKeepsItsPlaceInTheTimeIndex(t *testing.T) {
	r := journal.Record{Warehouse: "w", Entity: "id", Version: 7, AtMS: 5}
	if r.FeedShard() != "w#0" || r.FeedOrder() != "0000000000005#id#000000000007" {
		t.Error(r.FeedShard(), r.FeedOrder())
	}
}
