package catalog

import (
	"strings"

	"github.com/serac-catalog/serac/internal/store"
)

type childCount struct {
	id    string
	delta int64
}

// countChild notes that a namespace gains or loses a child, on condition that it
// still exists. With no levels it is the warehouse; the default one cannot be deleted, so it keeps no count.
func (ch *change) countChild(ns Namespace, id string, delta int64) {
	key := warehouseKey(ch.warehouse.Name)
	if len(ns) > 0 {
		key = ch.namespaceKey(ns)
	} else if id == DefaultWarehouse {
		return
	}
	if ch.children == nil {
		ch.children = map[store.Key]*childCount{}
	}
	if ch.children[key] == nil {
		ch.children[key] = &childCount{id: id}
	}
	ch.children[key].delta += delta
}

func (ch *change) addChildCounts() {
	for key, count := range ch.children {
		if count.delta != 0 {
			ch.add(store.Action{
				Verb: store.Update, Key: key,
				Add: map[string]int64{"children": count.delta},
				If:  []store.Condition{store.Equal("id", count.id)},
			})
		}
	}
}

// ParentOf returns the key of the namespace or warehouse that counts an item among its
// children, if the item is of a kind that is counted.
func ParentOf(key store.Key) (store.Key, bool) {
	kind, rest, _ := strings.Cut(key.Partition, "#")
	warehouse, namespace, _ := strings.Cut(rest, "#")
	if kind != "namespace" && !IsPointer(key) {
		return store.Key{}, false
	}
	if namespace == "" {
		return warehouseKey(warehouse), true
	}
	in := Call{warehouse: Warehouse{Name: warehouse}}
	return in.namespaceKey(strings.Split(namespace, "\x1f")), true
}
