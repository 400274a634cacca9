package bolt

import (
	"syscall"

	"go.etcd.io/bbolt"
)

// releasePages takes the file's pages out of this process's resident memory. They stay in the
// system's cache, and the next read maps them again. The open transaction keeps the mapping in place.
func releasePages(tx *bbolt.Tx) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED) // it is only advice
}
