package env

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/objects"
	durations "github.com/serac-catalog/serac/internal/text/duration"
)

// Require fails unless each of the variables is set.
func Require(names ...string) error {
	for _, name := range names {
		if os.Getenv(name) == "" {
			return fmt.Errorf("%s is not set", name)
		}
	}
	return nil
}

// Parse reads a variable that must be set.
func Parse[T any](name string, parse func(string) (T, error)) (T, error) {
	value, err := parse(os.Getenv(name))
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return value, cmp.Or(Require(name), err)
}

func s3Location(text string) (objects.Location, error) {
	location, err := objects.Parse(text)
	if err == nil && location.Scheme != objects.SchemeS3 {
		err = fmt.Errorf("a function cannot reach %s: it needs s3://bucket/prefix", location)
	}
	return location, err
}

// list reads a variable whose values are separated by commas.
func list[T any](name string, parse func(string) (T, error)) (values []T, _ error) {
	if os.Getenv(name) == "" {
		return nil, nil
	}
	for text := range strings.SplitSeq(os.Getenv(name), ",") {
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// retentionIn returns 0, which is the default, for an empty variable.
func retentionIn(variable string) (time.Duration, error) {
	days := os.Getenv(variable)
	if days == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(days, 10, 16)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("%s is %q: use a number of days from 1 to 65535", variable, days)
	}
	return time.Duration(n) * 24 * time.Hour, nil
}

// duration returns 0, which is the default, for a variable that is not set.
func duration(name string) (time.Duration, error) {
	text := os.Getenv(name)
	if text == "" {
		return 0, nil
	}
	d, err := durations.Parse(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%s is %q: use a duration such as 30m", name, text)
	}
	return d, nil
}
