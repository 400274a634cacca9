package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// writebackBytes is how much of a file is handed to the disk at a time.
const writebackBytes = 256 << 10

// writeForSync writes a new file that will be synced next. The disk starts on each part
// while the next is copied, so that the sync has less left to wait for.
func writeForSync(file *os.File, content []byte) error {
	var offset int64
	for ; len(content) > writebackBytes; content = content[writebackBytes:] {
		if _, err := file.Write(content[:writebackBytes]); err != nil {
			return err
		}
		// This is only a hint. It waits for nothing, so any error of the disk is left for the sync to report.
		_ = unix.SyncFileRange(int(file.Fd()), offset, writebackBytes, unix.SYNC_FILE_RANGE_WRITE)
		offset += writebackBytes
	}
	_, err := file.Write(content)
	return err
}
