package store

// Transaction is an all-or-nothing write, with at most one action per item.
type Transaction struct {
	// Token is the same for every sending of one transaction, and at most 36
	// bytes. A store may use it to answer a resend with success; callers cannot
	// count on that.
	Token   string
	Actions []Action
}

// Verb is what an action does to its item.
type Verb int

const (
	// Check changes nothing; it only has a condition.
	Check Verb = iota
	// Put replaces the whole item.
	Put
	// Update changes the named attributes, keeps the others, and creates the item
	// if there is none.
	Update
	// Delete removes the item, if there is one.
	Delete
)

// Action is one step of a transaction.
type Action struct {
	Verb Verb
	Key  Key
	// If must hold, in every part, for the item as it was before the transaction.
	If []Condition
	// Item is the whole item for Put, and the attributes to set for Update. Key
	// attributes in it are ignored.
	Item Item
	// Add holds the amounts that Update adds to numbers. A missing one counts as 0.
	Add map[string]int64
}

// Condition is a test on one attribute of an item.
type Condition struct {
	Attribute string
	// Value is the string or int64 that the attribute must have, or nil if it must be missing.
	Value any
}

// Unchanged holds while an attribute that each write renews is as it was read. For "", there must still be no item.
func Unchanged(attribute, read string) []Condition {
	if read == "" {
		return []Condition{Absent()}
	}
	return []Condition{Equal(attribute, read)}
}

// Absent holds if there is no item.
func Absent() Condition { return Missing(PartitionAttribute) }

// Missing holds if there is no item, or it lacks the attribute.
func Missing(attribute string) Condition { return Condition{Attribute: attribute} }

// Equal holds if the attribute has the value.
func Equal[V string | int64](attribute string, value V) Condition {
	return Condition{Attribute: attribute, Value: value}
}
