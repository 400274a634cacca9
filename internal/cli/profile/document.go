package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// syntaxError matches the parser's errors that have a line. Those quote nothing from the file.
var syntaxError = regexp.MustCompile(`^yaml: (line \d+: .*)`)

func (f *File) parse(content []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	var second yaml.Node
	err := decoder.Decode(&f.document)
	if err == nil {
		err = decoder.Decode(&second)
		if err == nil {
			return at(&second, "the file holds a second document")
		}
	}
	if match := syntaxError.FindStringSubmatch(err.Error()); match != nil {
		return errors.New(match[1])
	} else if !errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d: this is not YAML; put a value with punctuation in quotes", firstBadLine(content))
	}
	return eachEntry(f.root(), func(key, value *yaml.Node) error {
		switch {
		case key.Value == "profiles":
			return eachEntry(value, f.parseProfile)
		case key.Value != "current":
			return at(key, "unknown key; the file has current and profiles")
		case value.Kind != yaml.ScalarNode:
			return at(key, "current is the name of one profile")
		}
		f.Current = text(value)
		return nil
	})
}

// firstBadLine finds the line for an error that the parser gives without one.
func firstBadLine(content []byte) (number int) {
	end := 0
	for line := range bytes.Lines(content) {
		number, end = number+1, end+len(line)
		if err := yaml.Unmarshal(content[:end], new(yaml.Node)); err != nil && !syntaxError.MatchString(err.Error()) {
			break
		}
	}
	return number
}

func (f *File) parseProfile(name, node *yaml.Node) error {
	if !validName().MatchString(name.Value) {
		return at(name, errName.Error())
	}
	settings := Settings{}
	err := eachEntry(node, func(key, value *yaml.Node) error {
		setting := text(value)
		switch {
		case !slices.Contains(Keys, key.Value):
			return at(key, "unknown key; a profile has "+strings.Join(Keys, ", "))
		case value.Kind != yaml.ScalarNode:
			return at(key, key.Value+" takes one plain value")
		case slices.Contains(Switches, key.Value):
			var on bool
			if value.Decode(&on) != nil {
				return at(key, key.Value+" is true or false")
			}
			setting = ""
			if on {
				setting = "true"
			}
		}
		if setting != "" {
			settings[key.Value] = setting
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := settings.check(); err != nil {
		return at(name, err.Error())
	}
	f.Profiles[name.Value] = settings
	return nil
}

func at(node *yaml.Node, problem string) error { return fmt.Errorf("line %d: %s", node.Line, problem) }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func text(scalar *yaml.Node) string {
	if isNull(scalar) {
		return ""
	}
	return scalar.Value
}

func eachEntry(mapping *yaml.Node, visit func(key, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && !isNull(mapping) {
		return at(mapping, "expected lines of the form KEY: VALUE, with a space after the colon")
	}
	seen := map[string]bool{}
	for entry := range slices.Chunk(mapping.Content, 2) {
		if seen[entry[0].Value] {
			return at(entry[0], "this key is there twice")
		}
		seen[entry[0].Value] = true
		if err := visit(entry[0], entry[1]); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) root() *yaml.Node {
	if len(f.document.Content) == 0 || isNull(f.document.Content[0]) {
		f.document.Kind, f.document.Content = yaml.DocumentNode, []*yaml.Node{{Kind: yaml.MappingNode}}
	}
	return f.document.Content[0]
}

// entry returns the index of a key in a mapping, having added the key if it was not there.
func entry(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, &yaml.Node{})
	return len(mapping.Content) - 2
}

// section returns the mapping under a key, which it makes if need be.
func section(mapping *yaml.Node, key string) *yaml.Node {
	i := entry(mapping, key)
	node := mapping.Content[i+1]
	node.Kind, node.Tag, node.Style = yaml.MappingNode, "", 0
	return node
}

// put sets a key to a scalar, or removes it if the value is empty.
func put(mapping *yaml.Node, key, tag, value string) {
	i := entry(mapping, key)
	if value == "" {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
		return
	}
	node := mapping.Content[i+1]
	node.Kind, node.Tag, node.Style, node.Value = yaml.ScalarNode, tag, 0, value
}
