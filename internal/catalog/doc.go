// Package catalog has the operations on namespaces, tables, views and functions. It knows nothing of
// HTTP, or of which store it runs on, so a Lambda function and `serac serve` behave alike.
//
// [Catalog.Begin] admits a caller and returns a [Call], which has the operations. An operation hands
// the commit loop, txn.Run, a plan that fills in a [Change]. commit.go is the plan of a table's commit.
//
// A pointer is the stored item that names the current metadata file of a table, view or function. Each
// of those, and each namespace, role, principal and warehouse, is an entity, with an id and a version.
//
// The packages below it, from the top down:
//
//	line      when a writer that has lost a commit is told
//	handover  the appends that one instance commits for others
//	claim     keeps locations apart
//	admin     roles, principals, grants and warehouses
//	lookup    listings
//	dropped   what can be restored or awaits a purge
//	deletion  the facts and the lease behind the gate
//	guard     protection, and the properties that keep files
//	txn       the commit loop
//	auth      who may do what
//	state     reading items and metadata files
//	item      the stored schema
//	custody   the gate that every deletion of a file passes
//	journal   the record of every change
//	naming, refusal, access
//
// It may import those, and the ground.
package catalog
