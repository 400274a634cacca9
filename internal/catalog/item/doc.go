// Package item is the catalog's stored schema: the key and the shape of every item in its one
// table. keys.go spells the keys, and the other files hold the shapes.
//
// A key is a partition and a sort key. Below, W is a warehouse's name, NS a namespace's levels, ID
// an id that the catalog gave, and TIME a journal.Stamp. A shape of another package has its name.
//
//	Partition           Sort key         Shape
//
//	The catalog's state
//	catalog             header           Header
//	warehouse           W                Warehouse
//	namespace#W#NS      last level       Namespace, under its parent
//	pointer#W#NS        name             Pointer of a table or view
//	function#W#NS       name             Pointer of a function
//	stage#W#DIGEST      CALLER#TIME#ID   Stage
//	claim#BUCKET        path             Path
//	dropped#W           ID               Tombstone
//	restorable#W        TIME#ID          Restorable
//	purge#W             TIME#ID          PendingPurge
//
//	Who may do what
//	role                name             Role
//	client              name             Client
//	grant#ROLE_ID       object's ID      Grant
//	policy              version          Policy
//	signing-key         key's id         identity: a public key that verifies tokens
//
//	What a transaction leaves
//	journal#W#ID        version          journal.Stored: one change
//	audit#W#ID          TIME#ATTEMPT     journal.Stored: a denial, a vended key or the like
//	receipt#W#DIGEST    receipt          Receipt
//	fence#W#ATTEMPT     fence            nothing but its expiry
//	redo#ATTEMPT        redo             StoredRedo
//
//	Many writers
//	line#W#ID#writers   TIME#RANDOM      Ticket
//	line#W#ID#SHARD     TIME#RANDOM      HandedAppend
//
//	Maintenance
//	upkeep#W#ID         sweep            Lease
//	                    state#JOB        Checkpoint
//	                    state#JOB#PAGE   Checkpoint: a part of one that is too large for an item
//	                    run#N            Run, the newest first
//	task#W#ID           job              agenda.Task
//	                    request#ID       agenda.Request
//	agenda#due          TIME#TASK        agenda.Slot: when a task is due
//	agenda#requested    TIME#TASK        agenda.Slot: the same, for a task that someone waits for
//	line#maintenance    place            workers: the lease of one worker
//	loans#table#ID      entry            loans: the locations of others that a table has files in
//	loans#borrowers     ID               loans: a copy of each entry that has any
//	loans#position      position         loans: how far the index has read the journal
//
//	Other features
//	plan#W#PLAN         head             Plan
//	plan#W#PLAN#PAGE    number           PlanChunk
//	plan#workers        place            workers: the lease of one worker
//	cursor#default      DIGEST           delivery: how far a destination has had its events
//	rollforward         subject          Judged
//
// A stack's functions are upgraded one by one, so keys never change and shapes only gain attributes.
//
// It may import the ground, and of the catalog access, custody, journal, naming and refusal.
package item
