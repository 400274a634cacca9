// Package profile keeps the command line's named connection settings in one YAML file.
// The file holds secrets and people edit it, so an error gives a line and never quotes it.
// It may import only the ground.
package profile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Settings maps the names of flags to their values. It always has a "uri".
type Settings map[string]string

var (
	// Keys are the settings that a profile can hold, in the order in which they are written.
	Keys = []string{"uri", "warehouse-name", "credential", "token", "sigv4", "region", "aws-profile", "ca-file", "allow-http"}
	// Secrets are never printed.
	Secrets = []string{"credential", "token"}
	// Proofs are rivals: a caller proves who it is in one way.
	Proofs = []string{"credential", "token", "sigv4"}
	// Switches are "true" or absent.
	Switches = []string{"sigv4", "allow-http"}

	validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`) })
	errName   = errors.New("a profile's name is up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or a digit")
)

// SameURI reports whether two URIs are surely one catalog's.
func SameURI(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

// Hidden returns a copy that can be printed.
func (s Settings) Hidden() Settings {
	shown := maps.Clone(s)
	for _, key := range Secrets {
		if shown[key] != "" {
			shown[key] = "(hidden)"
		}
	}
	return shown
}

func (s Settings) check() error {
	switch uri := s["uri"]; {
	case uri == "":
		return errors.New("a profile needs a uri")
	case !strings.HasPrefix(uri, "http://") && !strings.HasPrefix(uri, "https://") || strings.ContainsAny(uri, "@?#"):
		return errors.New("a profile's uri must look like https://host/stage or http://127.0.0.1:8181, with no user, query or fragment")
	case len(slices.DeleteFunc(slices.Clone(Proofs), func(key string) bool { return s[key] == "" })) > 1:
		return errors.New("a profile holds only one of credential, token and sigv4")
	}
	return nil
}

// File is the profiles of one user. Changes reach the disk within Update, and keep its comments.
type File struct {
	Path string
	// Current names the profile for commands that name none. It may be empty.
	Current  string
	Profiles map[string]Settings

	document yaml.Node
}

// Names returns the profiles' names in order.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.Profiles)) }

// Get returns a profile, or an error that lists those there are.
func (f *File) Get(name string) (Settings, error) {
	if settings, ok := f.Profiles[name]; ok {
		return settings, nil
	}
	if len(f.Profiles) == 0 {
		return nil, fmt.Errorf("there is no profile %.80q in %s; make one with serac profile set", name, f.Path)
	}
	return nil, fmt.Errorf("there is no profile %.80q in %s, which has %s", name, f.Path, strings.Join(f.Names(), ", "))
}

// Set creates a profile, or replaces all its settings. An empty one is left out.
func (f *File) Set(name string, settings Settings) error {
	if !validName().MatchString(name) {
		return errName
	}
	if err := settings.check(); err != nil {
		return err
	}
	node := section(section(f.root(), "profiles"), name)
	f.Profiles[name] = Settings{}
	for _, key := range Keys {
		tag := "!!str"
		if slices.Contains(Switches, key) {
			tag = "!!bool"
		}
		put(node, key, tag, settings[key])
		if settings[key] != "" {
			f.Profiles[name][key] = settings[key]
		}
	}
	return nil
}

// Use makes a profile the current one. An empty name leaves none.
func (f *File) Use(name string) {
	f.Current = name
	put(f.root(), "current", "!!str", name)
}

// Delete removes a profile, which stops being the current one.
func (f *File) Delete(name string) {
	delete(f.Profiles, name)
	put(section(f.root(), "profiles"), name, "", "")
	if f.Current == name {
		f.Use("")
	}
}
