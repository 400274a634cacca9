// Package property is the one table of the properties that Serac acts on. The check of a
// property that is set, the jobs' settings and docs/reference/properties.md all come from it.
//
// It may import text.
package property

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Level is a kind of object that has properties, or a set of such kinds.
type Level uint8

// The levels, from the outermost.
const (
	Warehouse Level = 1 << iota
	Namespace
	Table
	View
	Function

	// policy is the levels of a property that a table inherits.
	policy = Warehouse | Namespace | Table
)

func (l Level) names() (names []string) {
	for i, name := range []string{"warehouse", "namespace", "table", "view", "function"} {
		if l&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// String reads "warehouse, namespace or table".
func (l Level) String() string { return oneOf(l.names()) }

func oneOf(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// Type says how a property's value is read.
type Type uint8

// Booleans and choices are read in any letter case. Columns are names with commas between. The others are whole numbers.
const (
	Boolean Type = iota
	Choice
	Count
	Milliseconds
	Bytes
	Columns
)

// Property is one row of the table.
type Property struct {
	Name string
	Type Type
	// Least and Most bound a number.
	Least, Most int64
	Choices     []string
	// Default is "" if a property that is not set says nothing.
	Default string
	// Levels says where the property has an effect.
	Levels Level
	// Guard marks those of Iceberg's properties that keep files from being deleted.
	Guard   bool
	Meaning string
	// isJobSwitch marks a job's own switch, which follows Maintenance where it is not set.
	isJobSwitch bool
}

var (
	all    []*Property
	byName = map[string]*Property{}
)

func define(p Property) *Property {
	all, byName[p.Name] = append(all, &p), &p
	return &p
}

// Named returns the property of exactly that name, or nil.
func Named(name string) *Property { return byName[name] }

// IsSerac reports whether a name is meant to be one of Serac's own: in any letter case, with
// stray spaces, and whether or not such a property exists.
func IsSerac(name string) bool { return strings.HasPrefix(tidy(name), Prefix) }

func tidy(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

// Bool reads a Boolean. A bad value gives false, and an error that names the property.
// A job's switch that is not set is true if Maintenance is auto.
func (p *Property) Bool(properties map[string]string) (bool, error) {
	if _, set := properties[p.Name]; p.isJobSwitch && !set {
		mode, err := Maintenance.Text(properties)
		return mode == auto, err
	}
	text, err := p.Text(properties)
	return err == nil && text == "true", err
}

// IsTrue is Bool for a caller to whom a bad value is false.
func (p *Property) IsTrue(properties map[string]string) bool {
	on, _ := p.Bool(properties)
	return on
}

// Number reads a whole number. A bad value gives the default, and an error that names the property.
func (p *Property) Number(properties map[string]string) (int64, error) {
	text, err := p.Text(properties)
	n, _ := strconv.ParseInt(text, 10, 64)
	return n, err
}

// Duration is Number for Milliseconds. Java's "for ever", the largest long, becomes 292 years.
func (p *Property) Duration(properties map[string]string) (time.Duration, error) {
	n, err := p.Number(properties)
	return time.Duration(min(n, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond, err
}

// maxColumns is well past the number by which rows can usefully be clustered.
const maxColumns = 8

// Names reads Columns, and returns none if the property is not set.
func (p *Property) Names(properties map[string]string) ([]string, error) {
	if text, err := p.Text(properties); text == "" {
		return nil, err
	}
	return splitNames(properties[p.Name]), nil
}

func splitNames(text string) []string {
	names := strings.Split(text, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// Text returns the value in lower case. A bad one gives the default, and an error that names the property.
func (p *Property) Text(properties map[string]string) (string, error) {
	text, set := properties[p.Name]
	if !set {
		return p.Default, nil
	}
	if !p.accepts(text) {
		return p.Default, fmt.Errorf("the property %s is %.40q: use %s", p.Name, text, p.wants())
	}
	return strings.ToLower(text), nil
}

func (p *Property) choices() []string {
	if p.Type == Boolean {
		return []string{"true", "false"}
	}
	return p.Choices
}

// accepts takes no spaces around a value, since engines read the same text and Java does not.
func (p *Property) accepts(text string) bool {
	if choices := p.choices(); choices != nil {
		return slices.Contains(choices, strings.ToLower(text))
	}
	if p.Type == Columns {
		names := splitNames(text)
		return len(names) <= maxColumns && !slices.Contains(names, "")
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && n >= p.Least && n <= p.Most
}

// wants says what a good value is.
func (p *Property) wants() string {
	if choices := p.choices(); choices != nil {
		return oneOf(choices)
	}
	if p.Type == Columns {
		return fmt.Sprintf("1 to %d column names, with commas between them", maxColumns)
	}
	number := "a whole number" + map[Type]string{Milliseconds: " of milliseconds,", Bytes: " of bytes,"}[p.Type]
	if p.Most == forever {
		return fmt.Sprintf("%s from %d up", number, p.Least)
	}
	return fmt.Sprintf("%s from %d to %d", number, p.Least, p.Most)
}
