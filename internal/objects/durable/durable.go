// Package durable makes local files and folders that survive a power cut.
//
// Syncing a file does not sync its name: that lives in its folder, whose name
// lives in the folder above, up to the root.
//
// It may import nothing else of Serac.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
)

// maxRemembered bounds the memory of synced folders. Forgetting one only costs a sync.
const maxRemembered = 16 << 10

// synced holds the folders whose whole path this process has synced. That a
// folder exists proves nothing: an engine or a racing call may just have made it.
var synced = struct {
	sync.Mutex
	folders map[string]fs.FileInfo
}{folders: map[string]fs.FileInfo{}}

// MkdirAll makes sure that the absolute path dir is a folder, and that it and all
// folders above it are on disk.
func MkdirAll(dir string, perm fs.FileMode) error {
	info, err := os.Stat(dir)
	parent := filepath.Dir(dir)
	switch {
	case err == nil && !info.IsDir():
		return &fs.PathError{Op: "mkdir", Path: dir, Err: syscall.ENOTDIR}
	case parent == dir, err == nil && isSynced(dir, info):
		return err
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := MkdirAll(parent, perm); err != nil {
		return err
	}
	existed := err == nil
	if !existed {
		info, err = mkdir(dir, perm)
		if err != nil {
			return err
		}
	}
	// A folder far above ours can be closed to us, and then we added nothing to it.
	if err := SyncDir(parent); err != nil && (!existed || !errors.Is(err, fs.ErrPermission)) {
		return err
	}
	remember(dir, info)
	return nil
}

func mkdir(dir string, perm fs.FileMode) (fs.FileInfo, error) {
	// The new folder can get the inode of a removed one that had the same path.
	remember(dir, nil)
	if err := os.Mkdir(dir, perm); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !info.IsDir()) {
		return nil, &fs.PathError{Op: "mkdir", Path: dir, Err: syscall.ENOTDIR}
	}
	return info, err
}

func isSynced(dir string, info fs.FileInfo) bool {
	synced.Lock()
	defer synced.Unlock()
	return os.SameFile(synced.folders[dir], info)
}

func remember(dir string, info fs.FileInfo) {
	synced.Lock()
	defer synced.Unlock()
	if len(synced.folders) >= maxRemembered {
		clear(synced.folders)
	}
	synced.folders[dir] = info
}

// Write fills a new file, and puts its content on disk. Its name still needs SyncDir.
func Write(file *os.File, content []byte) error {
	if err := writeForSync(file, content); err != nil {
		return err
	}
	return file.Sync()
}

// SyncDir puts the names in a folder on disk, where the system has a way to.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	err = folder.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EROFS) {
		err = nil
	}
	return errors.Join(err, folder.Close())
}
