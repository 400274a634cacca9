package main

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// addLicences adds Serac's licence, and those of the modules linked into the binaries, which
// ask to be passed on with them.
func (c contents) addLicences(binaries ...[]byte) error {
	var modules []string
	for _, binary := range binaries {
		info, err := buildinfo.Read(bytes.NewReader(binary))
		if err != nil {
			return err
		}
		for _, dependency := range info.Deps {
			modules = append(modules, dependency.Path)
		}
	}
	slices.Sort(modules)
	return errors.Join(c.addTree("LICENSE"), c.addModuleLicences(slices.Compact(modules)))
}

func (c contents) addModuleLicences(modules []string) error {
	list := append([]string{"list", "-m", "-f", "{{.Path}} {{.Dir}}"}, modules...)
	out, err := exec.Command("go", list...).Output()
	if err != nil {
		return fmt.Errorf("find the modules' folders: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := c.addLicencesOf(module, dir); err != nil {
			return err
		}
	}
	return nil
}

func (c contents) addLicencesOf(module, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	before := len(c)
	for _, entry := range entries {
		if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		c[path.Join("licences", module, entry.Name())] = file{data, plain}
	}
	if len(c) == before {
		return fmt.Errorf("the module %s has no licence file, so it cannot be passed on", module)
	}
	return nil
}
