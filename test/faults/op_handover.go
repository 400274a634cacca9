package faults

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// waitTime is how long an append waits for a leader.
const waitTime = 18 * time.Second

// troubleHandovers plays what needs several faults at the right moments, which the dice hardly ever
// bring together. It runs alone, since any other append would take the lead and end the trouble.
func (c *client) troubleHandovers() {
	c.calm = true
	for range 6 {
		c.loadKept()
		base := c.readableBase()
		if base == nil {
			continue
		}
		// The first to land makes the others stale.
		first, waiter, leader, next := c.newAppender(base, 0), c.newAppender(base, 0), c.newAppender(base, 1), c.newAppender(base, 1)
		first.calm = true
		if !first.sendOnce().succeeded() {
			continue
		}
		oneOf(c.r, c.delayLeader, c.killLeader, c.killWaiter)(waiter, leader)
		c.crowd()
		next.sendOnce()
		c.running.Wait()
		c.auditNow()
	}
}

// appender is a client with one append, and an instance of its own choice.
type appender struct {
	*client
	op *operation
}

func (c *client) newAppender(base *table, home int) appender {
	a := appender{client: c.newClient(c.r.Int())}
	a.home, a.calm = &home, chance(c.r, 0.7)
	a.op, _ = a.writeRows(base, plainAppend)
	if chance(c.r, c.keyRate) {
		a.op.key = fmt.Sprintf("key-%d", a.op.id)
	}
	return a
}

func (a appender) sendOnce() answer {
	a.think()
	return a.learnKept(a.send(a.op, a.r))
}

// crowd leaves the pointer as a leader does that has just resigned, so that the next appends are handed over.
func (c *client) crowd() {
	c.think()
	changed, err := store.Marshal(item.Precedence{Leader: "resigned", LeaderUntilMS: time.Now().UnixMilli()})
	rig.Must(c.t, err)
	key := item.Keys{Warehouse: item.DefaultWarehouse}.Pointer(journal.Table, naming.Ident{Namespace: naming.Namespace{keptSpace}, Name: keptName})
	rig.Must(c.t, c.items.Write(c.context(), store.Transaction{Actions: []store.Action{{Verb: store.Update, Key: key, Item: changed}}}))
}

// delayLeader has a leader's swap arrive after its lease has ended, and about when a waiter gives up.
func (c *client) delayLeader(waiter, leader appender) {
	givesUp := time.Now().Add(waitTime)
	waiter.script = blindUntil(givesUp)
	leader.script = onSwap(oneOf(c.r, stalled, stalled, late, death), givesUp.Add(upTo(c.r, 2*time.Second)-300*time.Millisecond))
	c.meet(waiter, leader, waitTime-500*time.Millisecond-upTo(c.r, 3*time.Second))
}

// killLeader ends a leader just as its swap is sent. A rollback may then take away the snapshots that show a repeat.
func (c *client) killLeader(waiter, leader appender) {
	before := c.keptRecord().Version
	waiter.script = oneOf(c.r, blindUntil(time.Now().Add(upTo(c.r, 4*time.Second))), dieOnWrite(0))
	leader.script = onSwap(death, time.Now().Add(upTo(c.r, oneOf(c.r, time.Second, 4*time.Second))))
	c.meet(waiter, leader, 300*time.Millisecond)
	// After the longer pause no leader looks at these appends again, so they stay as the swap left them.
	time.Sleep(oneOf(c.r, upTo(c.r, 3*time.Second), waitTime))
	if chance(c.r, 0.5) {
		c.doKept(c.onKept("roll back", rig.Management+keptPath+"/rollback", rig.Object{"to-version": before}))
	}
}

// killWaiter ends a waiter as it stores its append. Mostly its resend is refused, for a cause that then goes away.
func (c *client) killWaiter(waiter, _ appender) {
	waiter.script = dieOnWrite(upTo(c.r, oneOf(c.r, hop, 2*time.Second)))
	c.crowd()
	waiter.sendOnce()
	waiter.script = nil
	if chance(c.r, 0.8) {
		c.switchRebasing("false")
	}
	waiter.sendOnce()
	c.switchRebasing("true")
	time.Sleep(upTo(c.r, 4*time.Second))
}

func (c *client) switchRebasing(on string) {
	c.doKept(c.onKept("switch rebasing", keptPath, rig.Updates(rig.SetProperty("serac.commit.rebase-appends", on))))
}

// meet sends a waiter's append, and after a time a leader's.
func (c *client) meet(waiter, leader appender, after time.Duration) {
	var waiting sync.WaitGroup
	c.crowd()
	waiting.Go(func() { waiter.sendOnce() })
	time.Sleep(after)
	c.crowd()
	leader.sendOnce()
	waiting.Wait()
}

// blindUntil keeps a request from the pointer, and so from the lead, once it has stored its append.
func blindUntil(end time.Time) script {
	var hasWritten atomic.Bool
	return func(c call) (fault, time.Duration) {
		if c.class == itemWrite {
			hasWritten.Store(true)
		}
		if hasWritten.Load() && strings.HasPrefix(c.subject, "pointer#") && time.Now().Before(end) {
			return stalled, time.Until(end)
		}
		return none, 0
	}
}

// onSwap holds back every transaction of several actions.
func onSwap(f fault, arrival time.Time) script {
	return func(c call) (fault, time.Duration) {
		if c.class == itemWrite && c.subject != "1 actions" && time.Now().Before(arrival) {
			return f, time.Until(arrival)
		}
		return none, 0
	}
}

// dieOnWrite ends the instance at its first write, which arrives all the same.
func dieOnWrite(delay time.Duration) script {
	return func(c call) (fault, time.Duration) {
		if c.class == itemWrite {
			return death, delay
		}
		return none, 0
	}
}
