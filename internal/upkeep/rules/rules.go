// Package rules reads a table's maintenance policy, and applies it to the table's metadata.
//
// It does no I/O and links no job, so the API judges a table's health by the very rules
// that the jobs follow.
package rules

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Prefix starts the properties that switch jobs on and tune them.
const Prefix = "serac.maintenance."

// SwitchedOn reads the switch of a job, which is off until it is set.
func SwitchedOn(policy map[string]string, job string) (bool, error) {
	value, set := policy[Prefix+job]
	switch {
	case strings.EqualFold(value, "true"):
		return true, nil
	case !set || strings.EqualFold(value, "false"):
		return false, nil
	}
	return false, fmt.Errorf("the property %s%s is %.40q: use true or false", Prefix, job, value)
}

// Number reads a property that holds a whole number, and is usual if it is not set.
func Number(properties map[string]string, name string, usual, least, most int64) (int64, error) {
	text, set := properties[name]
	if !set {
		return usual, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err == nil && n >= least && n <= most:
		return n, nil
	case most == math.MaxInt64:
		return 0, fmt.Errorf("the property %s is %.40q: use a whole number of at least %d", name, text, least)
	}
	return 0, fmt.Errorf("the property %s is %.40q: use a whole number from %d to %d", name, text, least, most)
}

// Duration reads a property that holds milliseconds. Java's "for ever", the largest long, becomes 292 years.
func Duration(properties map[string]string, name string, usual, least time.Duration) (time.Duration, error) {
	ms, err := Number(properties, name, usual.Milliseconds(), least.Milliseconds(), math.MaxInt64)
	return time.Duration(min(ms, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond, err
}
