// Package live reads a snapshot's data and delete files from its manifests, and says which deletes apply to which data.
//
// It is for work that rewrites files, so it refuses with [Unfit] what engines would read in different ways.
// It opens no data file.
//
// It may import the ground.
package live

import (
	"errors"
	"fmt"
)

// Unfit says why something cannot be rewritten faithfully. Trying again would not help.
type Unfit string

func (u Unfit) Error() string { return string(u) }

// Unfitf formats an Unfit.
func Unfitf(format string, args ...any) error { return Unfit(fmt.Sprintf(format, args...)) }

// IsUnfit reports whether an error is one.
func IsUnfit(err error) bool {
	_, is := errors.AsType[Unfit](err)
	return is
}
