package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// fault is what happens to one call of a store.
type fault string

const (
	none fault = ""
	// dropped fails before it is applied, and lostReply after.
	dropped   fault = "dropped"
	lostReply fault = "reply lost"
	// late fails at once, and is applied afterwards, maybe long after the request's answer.
	late fault = "applied late"
	// stalled is as late, but the caller waits for as long as it cares to.
	stalled   fault = "stalled"
	throttled fault = "throttled"
	conflict  fault = "conflict"
	// death ends the instance. The call is applied at once, late, or never.
	death fault = "death"
)

// callFaults can meet any call, and conflict only those that a store can answer so.
var callFaults = []fault{dropped, lostReply, late, stalled, throttled, death}

const (
	// hop is the most that a healthy call takes in each direction.
	hop = 8 * time.Millisecond
	// maxDelay outlasts a request's 25 seconds, and stays within feed.Overlap.
	maxDelay = 45 * time.Second
)

// The errors by which a back end learns which failure to act out.
var (
	errNoReply   = errors.New("injected: the call failed")
	errThrottled = errors.New("injected: throttled")
	errConflict  = errors.New("injected: another write is under way")
)

// class is a kind of call.
type class string

const (
	itemRead  class = "item read"
	itemWrite class = "item write"
	fileRead  class = "file read"
	fileWrite class = "file write"
	fileErase class = "file delete"
)

var classes = []class{itemRead, itemWrite, fileRead, fileWrite, fileErase}

// listing is the subject of a call that lists files.
const listing = "listing"

// call describes one call of a store.
type call struct {
	class class
	// subject tells the parallel calls of one request apart.
	subject string
	// contested says that the store can answer with a conflict.
	contested bool
}

// outage is a fault that meets every call of one request from some moment on.
type outage struct {
	fault fault
	from  time.Time
	// only, if set, spares the other classes.
	only class
}

// script picks the fault for a call, and how long the call then takes to arrive. With none, the dice decide.
type script func(call) (fault, time.Duration)

type sendingKey struct{}

// transmit carries a call from an instance to a store, and apply's result back.
func transmit[T any](ctx context.Context, in *instance, c call, act func(context.Context) T) (reply T, _ error) {
	if in.isDead() {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	w, s := in.world, ctx.Value(sendingKey{}).(*sending)
	apply := watch(w.ledger, s, c, act)
	c.subject = w.mask(c.subject)
	r := dice(w.seed, s.id, c, time.Now().UnixNano())
	f, delay := w.choose(r, s, c), time.Duration(0)
	if s.script != nil {
		if scripted, after := s.script(c); scripted != none {
			f, delay = scripted, after+upTo(r, hop)
		}
	}
	w.note(s, c, f)

	// What has been sent arrives, whatever becomes of its sender.
	sent := context.WithoutCancel(ctx)
	applyLate := func() <-chan T {
		delay, result := cmp.Or(delay, upTo(r, oneOf(r, 100*time.Millisecond, time.Second, 8*time.Second, maxDelay))), make(chan T, 1)
		w.running.Go(func() {
			time.Sleep(delay)
			w.noteArrival(s, c)
			result <- apply(sent)
		})
		return result
	}
	time.Sleep(upTo(r, hop))
	var failure error
	switch f {
	case none:
		reply = apply(sent)
	case dropped:
		failure = errNoReply
	case lostReply:
		apply(sent)
		failure = errNoReply
	case late:
		applyLate()
		failure = errNoReply
	case stalled:
		select {
		case reply = <-applyLate():
		case <-ctx.Done():
		}
	case throttled:
		failure = errThrottled
	case conflict:
		failure = errConflict
	case death:
		if delay > 0 {
			applyLate()
		} else {
			oneOf(r, func() {}, func() { apply(sent) }, func() { applyLate() })()
		}
		in.die()
	}
	time.Sleep(upTo(r, hop))
	if in.isDead() {
		<-ctx.Done()
	}
	return reply, errors.Join(ctx.Err(), failure)
}

func (w *world) choose(r *rand.Rand, s *sending, c call) fault {
	if s.op.slowDeletes && c.class == fileErase {
		return stalled
	}
	if s.calm {
		return none
	}
	if o := s.outage; o != nil && time.Now().After(o.from) && (o.only == "" || o.only == c.class) {
		return o.fault
	}
	rate := w.faultRate
	if c.class == itemWrite || c.class == fileErase {
		rate *= 3
	}
	switch {
	case !chance(r, rate):
		return none
	case c.contested && chance(r, 0.15):
		return conflict
	case chance(r, 0.06): // rarer, since it ends all of the instance's requests
		return death
	}
	return oneOf(r, dropped, lostReply, lostReply, late, late, stalled, throttled)
}

// notePrefix starts the name of the file that an export or an undrop leaves. Its kind follows, and then digests of ids.
const notePrefix = "_serac-"

// mask takes out what differs between two runs of a seed: ids, and the warehouse's place.
func (w *world) mask(text string) string {
	if _, inside, ok := strings.Cut(text, warehouseFolder+"/"); ok {
		text = inside
	}
	if strings.HasPrefix(text, "claim#") {
		return "claims"
	}
	if strings.HasPrefix(text, "line#") {
		partition, _, isItem := strings.Cut(text, " ")
		return fmt.Sprint("line ", partition[strings.LastIndex(partition, "#"):], " item=", isItem)
	}
	if strings.HasPrefix(text, "receipt#") {
		return "receipt"
	}
	if folder, rest, isNote := strings.Cut(text, notePrefix); isNote {
		kind, _, _ := strings.Cut(rest, "-")
		text = folder + notePrefix + kind
	}
	// A job reads many files and tables at once, whose names differ only in their ids. A metadata file's has a digest.
	if (w.hasLake || w.maintained) && !strings.HasSuffix(text, ".metadata.json") {
		return randomEnds.ReplaceAllLiteralString(text, "*")
	}
	return randomParts.ReplaceAllLiteralString(text, "*")
}

// step is one line of a request's trace.
type step struct {
	at time.Duration
	call
	fault   fault
	arrives bool
}

func (s step) String() string {
	what := string(s.fault)
	if s.arrives {
		what = "arrives only now"
	}
	return strings.TrimSpace(fmt.Sprintf("%.6f %s %s  %s", s.at.Seconds(), s.class, s.subject, strings.ToUpper(what)))
}

func (w *world) note(s *sending, c call, f fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s.trace = append(s.trace, step{at: w.now(), call: c, fault: f})
	w.tally["calls"]++
	if f != none {
		w.tally[faultCount(c.class, f)]++
	}
}

func (w *world) noteArrival(s *sending, c call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s.trace = append(s.trace, step{at: w.now(), call: c, arrives: true})
	if c.class == itemWrite && s.returned != 0 {
		w.tally[afterTheAnswer]++
	}
}
