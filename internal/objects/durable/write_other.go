//go:build !linux

package durable

import "os"

// writeForSync writes a new file that will be synced next.
func writeForSync(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return err
}
