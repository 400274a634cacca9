package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/cli/profile"
	"github.com/serac-catalog/serac/internal/text/duration"
)

// Annotations of flags.
const (
	// noVariable marks a flag that only the command line can give.
	noVariable = "no-variable"
	// connection marks a flag that says which catalog to call, or as whom.
	connection = "connection"
	// fromVariable marks a flag that a variable has filled.
	fromVariable = "from-variable"
)

func mark(f *pflag.Flag, annotation string) {
	if f.Annotations == nil {
		f.Annotations = map[string][]string{}
	}
	f.Annotations[annotation] = nil
}

func marked(f *pflag.Flag, annotation string) bool {
	_, ok := f.Annotations[annotation]
	return ok
}

// typed reports whether a flag is on the command line itself.
func typed(f *pflag.Flag) bool { return f.Changed && !marked(f, fromVariable) }

// switchFlag adds a flag that no variable can turn on.
func switchFlag(flags *pflag.FlagSet, on *bool, name, usage string) {
	flags.BoolVar(on, name, false, usage)
	mark(flags.Lookup(name), noVariable)
}

// readSettings fills each flag that was not given from its variable, or else from the profile.
func readSettings(cmd *cobra.Command) error {
	if err := readVariables(cmd.Flags()); err != nil {
		return err
	}
	if f := cmd.Flags().Lookup("profile"); f == nil || !marked(f, connection) {
		return nil
	}
	return readProfile(cmd)
}

func readVariables(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "SERAC_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || f.Changed || err != nil || marked(f, noVariable) || marked(f, cobra.FlagSetByCobraAnnotation) {
			return
		}
		if f.Value.Type() == "bool" {
			value = strings.ToLower(strings.TrimSpace(value))
		}
		mark(f, fromVariable)
		if refused := flags.Set(f.Name, value); refused != nil {
			err = fmt.Errorf("invalid %s %.80q; it stands for --%s: %.200w", name, value, f.Name, cmp.Or(errors.Unwrap(refused), refused))
		}
	})
	return err
}

// readProfile takes nothing from a profile if another URI is given, since its secret, its
// trust and its AWS credentials are meant for its own. It leaves --profile naming the one in use.
func readProfile(cmd *cobra.Command) error {
	flags := cmd.Flags()
	named, uri := flags.Lookup("profile"), flags.Lookup("uri")
	name := named.Value.String()
	if named.Changed && name == "" {
		return nil
	}
	file, err := profile.Load()
	if err != nil {
		return err
	}
	if !named.Changed {
		name = file.Current
		if name == "" {
			return nil
		}
	}
	settings, err := file.Get(name)
	if err != nil {
		return err
	}
	if uri.Changed && !profile.SameURI(uri.Value.String(), settings["uri"]) {
		if named.Changed {
			fmt.Fprintf(cmd.ErrOrStderr(), "The profile %s is not used, since --uri or SERAC_URI names another catalog.\n", name)
		}
		return named.Value.Set("")
	}
	proved := slices.ContainsFunc(profile.Proofs, func(key string) bool { return flags.Changed(key) && flags.Lookup(key).Value.String() != "false" })
	for key, value := range settings {
		if flags.Changed(key) || proved && slices.Contains(profile.Proofs, key) {
			continue
		}
		if err := flags.Lookup(key).Value.Set(value); err != nil {
			return err
		}
	}
	return named.Value.Set(name)
}

// respelled is a flag's value that takes what people type, and hands pflag its own spelling.
type respelled struct {
	pflag.Value
	respell func(string) (string, error)
}

func (v respelled) Set(text string) error {
	text, err := v.respell(text)
	if err != nil {
		return err
	}
	return v.Value.Set(text)
}

// respellFlags makes every flag of one type read alike, so that no command has to remember to.
func respellFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		switch f.Value.Type() {
		case "duration":
			if d, err := duration.Parse(f.DefValue); err == nil {
				f.DefValue = duration.Format(d)
			}
			f.Value = respelled{f.Value, respellDuration}
		case "int", "int64":
			f.Value = respelled{f.Value, respellNumber}
		}
	})
}

func respellDuration(text string) (string, error) {
	d, err := duration.Parse(text)
	return d.String(), err
}

// respellNumber reads 010 as ten, which pflag would read as eight.
func respellNumber(text string) (string, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return "", errors.New("give a whole number")
	}
	return strconv.FormatInt(n, 10), nil
}

// daysFlag adds a flag that takes a number of days, or a duration of whole days.
func daysFlag(flags *pflag.FlagSet, days *int, name string, fallback int, usage string) {
	*days = fallback
	flags.Var((*dayCount)(days), name, usage)
}

type dayCount int

func (c *dayCount) Set(text string) error {
	if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		*c = dayCount(n)
		return nil
	}
	d, err := duration.Parse(text)
	if err != nil {
		return err
	}
	if d%day != 0 {
		return errors.New("give whole days, such as 7, 7d or 1w")
	}
	*c = dayCount(d / day)
	return nil
}

func (c *dayCount) Type() string { return "days" }

func (c *dayCount) String() string { return strconv.Itoa(int(*c)) }

const (
	day     = duration.Day
	maxDays = int(duration.Max / day)
)

// moment is a flag that holds a time, given as such or as how long ago it was.
type moment struct{ time.Time }

func (m *moment) Set(text string) error {
	t, err := duration.ParseTime(text, time.Now())
	if err != nil {
		return err
	}
	// Nothing is older, and the zero time stands for a flag that was not given.
	m.Time = t
	if t.Unix() < 0 {
		m.Time = time.Unix(0, 0)
	}
	return nil
}

func (m *moment) Type() string { return "time" }

func (m *moment) String() string {
	if m.IsZero() {
		return ""
	}
	return m.UTC().Format("2006-01-02T15:04:05.999Z")
}

func retention(flag string, days int) (time.Duration, error) {
	if days < 1 || days > maxDays {
		return 0, misuse("invalid --%s %d: it must be from 1 to %d", flag, days, maxDays)
	}
	return time.Duration(days) * day, nil
}
