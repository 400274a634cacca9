// Package policy reads a table's maintenance policy, and applies it to the table's metadata.
//
// It does no I/O and links no job, so the API judges a table's health by the very rules
// that the jobs follow.
//
// It may import the ground.
package policy
