//go:build !linux

package bolt

import "go.etcd.io/bbolt"

// releasePages leaves it to the system when the file's pages leave resident memory.
func releasePages(*bbolt.Tx) {}
