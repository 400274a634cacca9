package profile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

// maxFileBytes holds dozens of profiles with long tokens, and stops at a file that was named by mistake.
const maxFileBytes = 256 << 10

// Load reads the file that SERAC_CONFIG names, or else the one in the user's folder of
// settings. A missing file, or a user without such a folder, has no profiles.
func Load() (*File, error) {
	f := &File{Path: os.Getenv("SERAC_CONFIG"), Profiles: map[string]Settings{}}
	if folder, err := os.UserConfigDir(); f.Path == "" && err == nil {
		f.Path = filepath.Join(folder, "serac", "profiles.yaml")
	}
	content, err := read(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err == nil {
		err = f.parse(content)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the profiles in %s: %w", f.Path, err)
	}
	return f, nil
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("the file is over %d KiB", maxFileBytes>>10)
	}
	return content, err
}

// Save replaces the file whole, with one that only its owner can read.
func (f *File) Save() error {
	if f.Path == "" {
		return errors.New("you have no folder for settings; name a file for the profiles with SERAC_CONFIG")
	}
	if err := f.save(); err != nil {
		return fmt.Errorf("cannot write the profiles to %s: %w", f.Path, err)
	}
	return nil
}

func (f *File) save() error {
	path := f.Path
	// A link into a repository of dotfiles stays a link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(path), ".profiles-*") // with the mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(fresh.Name())
	encoder := yaml.NewEncoder(fresh)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&f.document), encoder.Close(), fresh.Sync(), fresh.Close()); err != nil {
		return err
	}
	if _, err := read(fresh.Name()); err != nil {
		return err
	}
	return os.Rename(fresh.Name(), path)
}
