package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
)

// The exit statuses, which docs/reference/cli.md lists. Scripts rely on their numbers.
const (
	// exitFailed is for work that was not done, or only in part, for no reason below.
	exitFailed = 1
	// exitNo is for a command that ran to its end, and whose answer is no.
	exitNo = 2
	// exitUsage is for a command line that is wrong, or that was not confirmed.
	exitUsage = 3
	// exitRefused is for a request that the catalog understood and turned down.
	exitRefused = 4
	// exitUnknown is for a change that may or may not have been made.
	exitUnknown = 5
	// exitInterrupted is what a shell reports for Ctrl-C.
	exitInterrupted = 130
)

// errNo ends a command that has already printed why its answer is no.
var errNo = errors.New("the answer is no")

// exitError gives an error its exit status.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

// misuse is fmt.Errorf for a fault in the command line.
func misuse(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// misused marks an error, if there is one, as a fault in the command line.
func misused(err error) error {
	if err == nil {
		return nil
	}
	return exitError{err, exitUsage}
}

// ruledOut is fmt.Errorf for what the catalog's answer rules out, such as a name that it does not list.
func ruledOut(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitRefused}
}

// unsound is fmt.Errorf for a command that did its work, and found something to mend.
func unsound(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitNo}
}

func mayHaveLanded(err error) bool {
	return client.MayHaveLanded(err) || errors.Is(err, refusal.ErrUnknownOutcome)
}

// exitStatus returns the status for an error that ended a command which ran under ctx.
func exitStatus(ctx context.Context, err error) int {
	marked, isMarked := errors.AsType[exitError](err)
	switch answer, reason := client.StatusOf(err), refusal.ReasonOf(err); {
	case errors.Is(err, errNo):
		return exitNo
	case mayHaveLanded(err) && !isMarked:
		return exitUnknown
	case ctx.Err() != nil:
		return exitInterrupted
	case isMarked:
		return marked.status
	case answer/100 == 4 && answer != http.StatusTooManyRequests, reason != "" && reason != refusal.Busy:
		return exitRefused
	}
	return exitFailed
}

// failure is an error as --json prints it. Type and Code are those of the catalog's answer, if there was one.
type failure struct {
	Message string `json:"message"`
	Status  int    `json:"exit-status"`
	Type    string `json:"type,omitzero"`
	Code    int    `json:"code,omitzero"`
}

// fail reports the error that ended a command on standard error, and returns the exit status.
func fail(ctx context.Context, cmd *cobra.Command, args []string, err error) int {
	f := failure{Status: exitStatus(ctx, err), Message: err.Error()}
	if dryRun, _ := cmd.Flags().GetBool("dry-run"); dryRun && f.Status == exitUnknown {
		f.Status = exitFailed
	}
	switch {
	case errors.Is(err, errNo):
		return f.Status
	case f.Status == exitInterrupted:
		f.Message = "interrupted: " + f.Message
	default:
		f.Message = adviseUnreachable(cmd.Flags(), err).Error()
	}
	if f.Status == exitUnknown && mayHaveLanded(err) {
		f.Message += "\nThe change may or may not have been made. Look before you repeat it."
	}
	if answer, ok := errors.AsType[*client.Error](err); ok {
		f.Type, f.Code = answer.Type, answer.Status
	}
	if wantsJSON(cmd, args) {
		f.Message = strings.ToValidUTF8(f.Message, "\uFFFD")
		_ = printer{cmd.ErrOrStderr(), true}.show(map[string]failure{"error": f}) // There is nowhere else to say so.
		return f.Status
	}
	lines := strings.Split(f.Message, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "serac:", strings.Join(lines, "\n"))
	return f.Status
}

// wantsJSON also answers for a command line that was not read to its end.
func wantsJSON(cmd *cobra.Command, args []string) bool {
	if cmd.Flags().Changed("json") {
		return printerOf(cmd).json
	}
	always, _ := strconv.ParseBool(os.Getenv("SERAC_JSON"))
	return always || slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}
