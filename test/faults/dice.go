package faults

import (
	cryptorand "crypto/rand"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// dice returns random numbers that depend on the seed and the subject alone. With no
// shared stream to draw from, the order in which goroutines run cannot change a run.
func dice(seed uint64, subject ...any) *rand.Rand {
	digest := fnv.New64a()
	_, _ = fmt.Fprintln(digest, subject...) // a hash takes every write
	return rand.New(rand.NewPCG(seed, digest.Sum64()))
}

// upTo is exact to the nanosecond, so that two events hardly ever share an instant, and
// the bubble's clock alone puts them in order.
func upTo(r *rand.Rand, limit time.Duration) time.Duration {
	return 1 + time.Duration(r.Int64N(int64(limit)))
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }

// randomParts matches UUIDs, and the ends of tables' default folders.
var randomParts = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|-[a-z2-7]{12}\b`)

// randomEnds matches those ends, and of a UUID or a job's snapshot id only what orderedIDs leaves to chance.
var randomEnds = regexp.MustCompile(`(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-[a-z2-7]{12}\b|\d{13,}`)

// randomNumbers matches the ids of the snapshots that jobs make.
var randomNumbers = regexp.MustCompile(`\d{10,}`)

func init() { uuid.SetRand(orderedIDs{}) }

// orderedIDs makes the start of a UUID a function of the bubble's clock. Jobs take files and
// tables in the order of their ids, which would otherwise differ between two runs of a seed.
type orderedIDs struct{}

func (orderedIDs) Read(id []byte) (int, error) {
	binary.BigEndian.PutUint32(id, dice(0, time.Now().UnixNano()).Uint32())
	_, err := cryptorand.Read(id[4:])
	return len(id), err
}

// profile is the shape of a run. Seeds differ in it, since some faults show only on one
// hot name, and others only where tables live long.
type profile struct {
	clients, instances int
	// namespaces each have room for as many tables.
	namespaces, tables int
	// faultRate is the share of calls that meet a fault. Transactions and deletions meet three times as many.
	faultRate float64
	// outageRate is the share of requests for which a store fails and stays down.
	outageRate float64
	// keyRate is the share of changes that carry an Idempotency-Key.
	keyRate float64
	// maintained says that the run has a table under maintenance too.
	maintained bool
	// rebased says that this table has its appends rebased.
	rebased bool
	// views says that the run has views and functions too.
	views bool
	// hasLake says that it has tables with real rows, in place of all others.
	hasLake bool
	// kinds holds each kind of operation as often as its weight in this run.
	kinds []kind
}

func newProfile(seed uint64) profile {
	r := dice(seed, "profile")
	p := profile{
		clients: 3 + r.IntN(5), instances: 2 + r.IntN(3),
		namespaces: 1 + r.IntN(maxNamespaces), tables: 1 + r.IntN(maxTables),
		faultRate: oneOf(r, 0.02, 0.05, 0.1, 0.15), outageRate: oneOf(r, 0.01, 0.03, 0.06), keyRate: oneOf(r, 0, 0.2, 0.6),
	}
	chosen := kinds
	if p.maintained = seed%3 == 0; p.maintained {
		chosen = slices.Concat(kinds, maintenanceKinds)
	}
	if p.rebased = seed%6 == 1; p.rebased {
		p.maintained, chosen = true, slices.Concat(kinds, rebaseKinds)
	}
	if p.views = seed%6 == 5; p.views {
		chosen, p.tables = slices.Concat(kinds, viewKinds, functionKinds), maxTables
	}
	most := 6
	// A lake takes as long as four other runs. A short set has more of them, so that it meets every case.
	if p.hasLake = seed%12 == 2 || seed%6 == 2 && seed <= thoroughRuns; p.hasLake {
		// Its jobs make many calls and end at the first that fails, and a run needs most kinds to delete anything.
		chosen, most, p.faultRate, p.clients = slices.Concat(lakeKinds, custodyKinds), 2, p.faultRate/3, min(p.clients, 5)
	}
	for _, k := range chosen {
		for range k.weight * oneOf(dice(seed, "weight", k.name), 1, 1, 2, most) {
			p.kinds = append(p.kinds, k)
		}
	}
	return p
}
