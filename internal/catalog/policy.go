package catalog

import (
	"context"
	"sync"
	"time"

	"github.com/serac-catalog/serac/internal/store"
)

// PolicyLife is how long an instance decides by what it has read of roles, grants,
// clients and warehouses, and so the longest that a revocation takes.
const PolicyLife = 5 * time.Second

// policyItem counts the changes to any of those, so that one read tells an instance
// whether all that it remembers still holds. A frozen function cannot poll.
type policyItem struct {
	Version int64 `dynamodbav:"version"`
	AtMS    int64 `dynamodbav:"at"`
}

var policyKey = store.Key{Partition: "policy", Sort: "version"}

// policy is what an instance has read under one version.
type policy struct {
	version int64
	// unsettled is set if the change was so recent that a query, which is not
	// serializable with transactions, may have missed part of it.
	unsettled bool
	memory    sync.Map
}

type policyCache struct {
	// turn is a lock that is held across a read of the store, so waiting for it has to
	// end at a request's deadline.
	turn    chan struct{}
	current *policy
	// checked is when the read began that confirmed current.
	checked time.Time
}

func (c *Catalog) policy(ctx context.Context) (*policy, error) {
	cache := &c.policies
	select {
	case cache.turn <- struct{}{}:
		defer func() { <-cache.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	now := c.config.Now()
	if p := cache.current; p != nil {
		life := PolicyLife
		if p.unsettled {
			life /= 5
		}
		// Round(0) compares wall clocks too, as the monotonic one may stand still in a frozen function.
		if age := max(now.Sub(cache.checked), now.Round(0).Sub(cache.checked)); age < life {
			return p, nil
		}
	}
	var item policyItem
	if _, err := c.read(ctx, policyKey, &item); err != nil {
		return nil, err
	}
	if p := cache.current; p == nil || p.version != item.Version || p.unsettled {
		cache.current = &policy{version: item.Version, unsettled: now.Sub(time.UnixMilli(item.AtMS)).Abs() < 2*time.Second}
	}
	cache.checked = now
	return cache.current, nil
}

// forget makes this instance see its own change at once.
func (cache *policyCache) forget() {
	cache.turn <- struct{}{}
	cache.current = nil
	<-cache.turn
}

// remember returns what load gives, reading it once under each version of the policy.
func remember[T any](ctx context.Context, c *Catalog, key string, load func() (T, error)) (value T, err error) {
	p, err := c.policy(ctx)
	if err != nil {
		return value, err
	}
	if known, ok := p.memory.Load(key); ok {
		return known.(T), nil
	}
	if value, err = load(); err == nil {
		p.memory.Store(key, value)
	}
	return value, err
}

// addPolicyChange tells every instance to read the policy again.
func (ch *change) addPolicyChange() error {
	if !ch.changesPolicy {
		return nil
	}
	item, err := store.Encode(map[string]int64{"at": ch.now.UnixMilli()})
	ch.add(store.Action{Verb: store.Update, Key: policyKey, Item: item, Add: map[string]int64{"version": 1}, If: ch.policyIf})
	return err
}

// holdPolicy makes the change depend on all that it reads of the policy from here on.
func (ch *change) holdPolicy(ctx context.Context) error {
	var item policyItem
	stored, err := ch.read(ctx, policyKey, &item)
	if ch.policyIf = []store.Condition{store.Absent()}; stored != nil {
		ch.policyIf = []store.Condition{store.Equal("version", item.Version)}
	}
	return err
}
