package item

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/custody/loans"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// The kinds of item, which KindOf tells apart. Each is a whole partition, or ends in "#" and
// starts many. The package's comment says what they hold.
const (
	HeaderPartition    = "catalog"
	WarehousePartition = "warehouse"
	NamespacePrefix    = "namespace#"
	PointerPrefix      = "pointer#"
	FunctionPrefix     = "function#"
	StagePrefix        = "stage#"
	ClaimPrefix        = "claim#"
	TombstonePrefix    = "dropped#"
	// Tombstones pile up, so two lists hold those that matter, by the end of their retention.
	// An entry of the first expires then. One of the second is deleted when its purge has ended.
	RestorableList = "restorable#"
	PurgeList      = "purge#"

	RolePartition       = "role"
	ClientPartition     = "client"
	GrantPrefix         = "grant#"
	PolicyPartition     = "policy"
	SigningKeyPartition = "signing-key"

	JournalPrefix = journal.Prefix
	AuditPrefix   = journal.AuditPrefix
	ReceiptPrefix = "receipt#"
	FencePrefix   = "fence#"
	RedoPrefix    = "redo#"
	LinePrefix    = "line#"

	MaintenancePrefix = "upkeep#"
	TaskPrefix        = "task#"
	AgendaPrefix      = "agenda#"
	LoansPrefix       = loans.Prefix

	// Plans are only ever put, so that a role can be confined to them with one statement.
	PlanPrefix      = "plan#"
	CursorPrefix    = "cursor#"
	JudgedPartition = "rollforward"
)

// The keys of the maintenance agenda, which the stream's filter and the relay know too.
const (
	// DuePartition lists the tasks by the time at which they are due.
	DuePartition = AgendaPrefix + "due"
	// RequestedPartition does so for the tasks that someone is waiting for.
	RequestedPartition = AgendaPrefix + "requested"
	// AtOnce starts the sort keys of the requested tasks that no runner holds.
	AtOnce = "0000000000000#"
)

// KindOf returns the kind of the item at a key. One that is not listed above is a later release's.
func KindOf(key store.Key) string {
	if i := strings.IndexByte(key.Partition, '#'); i >= 0 {
		return key.Partition[:i+1]
	}
	return key.Partition
}

// IsPointer reports whether a key is that of a live table, view or function.
func IsPointer(key store.Key) bool {
	kind := KindOf(key)
	return kind == PointerPrefix || kind == FunctionPrefix
}

// ScopeOf returns what follows the kind in a key's partition: a warehouse's name for most
// kinds, a role's id for a grant, and "" for a kind that is a whole partition.
func ScopeOf(key store.Key) string {
	scope, _, _ := strings.Cut(key.Partition[len(KindOf(key)):], "#")
	return scope
}

// ParentOf returns the key of the namespace or warehouse that counts an item among its
// children, if the item is of a kind that is counted.
func ParentOf(key store.Key) (store.Key, bool) {
	if KindOf(key) != NamespacePrefix && !IsPointer(key) {
		return store.Key{}, false
	}
	warehouse, namespace, _ := strings.Cut(key.Partition[len(KindOf(key)):], "#")
	if namespace == "" {
		return WarehouseKey(warehouse), true
	}
	return Keys{warehouse}.Namespace(strings.Split(namespace, "\x1f")), true
}

// The keys of the one Header and the one Policy.
var (
	HeaderKey = store.Key{Partition: HeaderPartition, Sort: "header"}
	PolicyKey = store.Key{Partition: PolicyPartition, Sort: "version"}
)

// WarehouseKey returns the key of a Warehouse.
func WarehouseKey(name string) store.Key { return store.Key{Partition: WarehousePartition, Sort: name} }

// RoleKey returns the key of a Role.
func RoleKey(name string) store.Key { return store.Key{Partition: RolePartition, Sort: name} }

// ClientKey returns the key of a Client.
func ClientKey(name string) store.Key { return store.Key{Partition: ClientPartition, Sort: name} }

// GrantPartition returns the partition of a role's Grants.
func GrantPartition(roleID string) string { return GrantPrefix + roleID }

// PathKey returns the key of a Path. It leaves the warehouse out, so that tables cannot overlap
// across warehouses.
func PathKey(l objects.Location) store.Key {
	return store.Key{Partition: ClaimPrefix + l.Scheme + "://" + l.Bucket, Sort: l.Path}
}

// PathAt is the reverse of PathKey.
func PathAt(key store.Key) (objects.Location, error) {
	return objects.Parse(strings.TrimPrefix(key.Partition, ClaimPrefix) + "/" + key.Sort)
}

// TombstoneKey returns the key of a Tombstone.
func TombstoneKey(warehouse, id string) store.Key {
	return store.Key{Partition: TombstonePrefix + warehouse, Sort: id}
}

// KeyIn returns the key of the tombstone's entry in the RestorableList or the PurgeList.
func (t *Tombstone) KeyIn(list, warehouse string) store.Key {
	return store.Key{Partition: list + warehouse, Sort: journal.Stamp(t.UntilMS) + "#" + t.ID}
}

// RedoKey returns the key of an attempt's StoredRedo.
func RedoKey(attempt string) store.Key {
	return store.Key{Partition: RedoPrefix + attempt, Sort: "redo"}
}

// NameDigest returns a short stand-in for the name in a pointer's key.
func NameDigest(key store.Key) string { return digest(key.Partition + "\x00" + key.Sort)[:24] }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Keys gives the keys of one warehouse's items.
type Keys struct {
	// Warehouse is the warehouse's name.
	Warehouse string
}

func (k Keys) partition(prefix, rest string) string { return prefix + k.Warehouse + "#" + rest }

// Namespaces returns the partition of the namespaces directly inside a parent.
func (k Keys) Namespaces(parent naming.Namespace) string {
	return k.partition(NamespacePrefix, parent.Key())
}

// Namespace returns the key of a Namespace.
func (k Keys) Namespace(ns naming.Namespace) store.Key {
	return store.Key{Partition: k.Namespaces(ns.Parent()), Sort: naming.Key(ns[len(ns)-1])}
}

// Pointers returns the partition of a namespace's tables and views, or that of its functions.
func (k Keys) Pointers(kind journal.Kind, ns naming.Namespace) string {
	if kind == journal.Function {
		return k.partition(FunctionPrefix, ns.Key())
	}
	return k.partition(PointerPrefix, ns.Key())
}

// Pointer returns the key of a Pointer.
func (k Keys) Pointer(kind journal.Kind, id naming.Ident) store.Key {
	return store.Key{Partition: k.Pointers(kind, id.Namespace), Sort: naming.Key(id.Name)}
}

// Stages returns the query for one caller's staged creates of a name, the newest first.
func (k Keys) Stages(identity string, id naming.Ident) store.Query {
	return store.Query{Partition: k.partition(StagePrefix, NameDigest(k.Pointer(journal.Table, id))), Prefix: digest(identity) + "#", Descending: true}
}

// Stage returns the key of a Stage.
func (k Keys) Stage(identity string, p *Pointer, atMS int64) store.Key {
	q := k.Stages(identity, p.Ident())
	return store.Key{Partition: q.Partition, Sort: q.Prefix + journal.Stamp(atMS) + "#" + p.ID}
}

// Receipt returns the key of a Receipt. It is bound to the caller, so nobody can see or block another's result.
func (k Keys) Receipt(identity, idempotencyKey string) store.Key {
	return store.Key{Partition: k.partition(ReceiptPrefix, digest(identity+"\x00"+idempotencyKey)), Sort: "receipt"}
}

// Fence returns the key of the item that stops a delayed write of one attempt.
func (k Keys) Fence(attempt string) store.Key {
	return store.Key{Partition: k.partition(FencePrefix, attempt), Sort: "fence"}
}

// Line returns the partition of a table's Tickets.
func (k Keys) Line(entity string) string { return k.partition(LinePrefix, entity+"#writers") }

// HandedAppends returns one of the partitions of a table's HandedAppends.
func (k Keys) HandedAppends(entity string, shard int) string {
	return k.partition(LinePrefix, entity+"#"+strconv.Itoa(shard))
}

// Lease returns the key of a table's Lease.
func (k Keys) Lease(p *Pointer) store.Key { return k.maintenance(p.ID, "sweep") }

// Checkpoint returns the key of a job's Checkpoint for a table.
func (k Keys) Checkpoint(entity, job string) store.Key { return k.maintenance(entity, "state#"+job) }

// Runs returns the query for a table's Runs, the newest first.
func (k Keys) Runs(entity string) store.Query {
	return store.Query{Partition: k.partition(MaintenancePrefix, entity), Prefix: "run#"}
}

// Run returns the key of the Run that gave a table a version.
func (k Keys) Run(entity string, version int64) store.Key {
	return k.maintenance(entity, fmt.Sprintf("%s%019d", k.Runs(entity).Prefix, math.MaxInt64-version))
}

// maintenance returns the key of one of the items that maintenance keeps for a table.
func (k Keys) maintenance(entity, name string) store.Key {
	return store.Key{Partition: k.partition(MaintenancePrefix, entity), Sort: name}
}

// Plan returns the key of a Plan.
func (k Keys) Plan(id string) store.Key {
	return store.Key{Partition: k.partition(PlanPrefix, id), Sort: "head"}
}

// PlanPage returns the partition of a page's PlanChunks. Each page has its own, so that a large
// plan is not throttled as one.
func (k Keys) PlanPage(id string, page int) string {
	return k.Plan(id).Partition + "#" + strconv.Itoa(page)
}
