package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/recovery/rollforward"
)

// dialogue puts questions to the person at a terminal.
type dialogue struct {
	in  *bufio.Reader
	out io.Writer
}

func (d dialogue) ask(ctx context.Context, format string, args ...any) (string, error) {
	fmt.Fprint(d.out, printable(fmt.Sprintf(format, args...)))
	return d.readAnswer(ctx)
}

// readAnswer returns "" at the end of the input, which leaves the question open.
func (d dialogue) readAnswer(ctx context.Context) (string, error) {
	answers := make(chan string, 1)
	go func() {
		line, err := d.in.ReadString('\n')
		if err != nil {
			fmt.Fprintln(d.out)
		}
		answers <- strings.TrimSpace(line)
	}()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		fmt.Fprintln(d.out)
		return "", ctx.Err()
	}
}

// askAll lets a person at a terminal settle what files cannot tell. With --yes or --json it asks nothing.
func (r *restoration) askAll(cmd *cobra.Command, plan *rollforward.Plan) error {
	if yes, _ := cmd.Flags().GetBool("yes"); yes || r.out.json || !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.ErrOrStderr()) {
		return nil
	}
	r.bar.finish()
	d := dialogue{bufio.NewReader(cmd.InOrStdin()), cmd.ErrOrStderr()}
	for _, f := range plan.With(rollforward.Ask) {
		for _, line := range question(f) {
			fmt.Fprintln(d.out, printable(line))
		}
		if err := d.settle(cmd.Context(), plan, f); err != nil {
			return err
		}
	}
	return nil
}

func (d dialogue) settle(ctx context.Context, plan *rollforward.Plan, f *rollforward.Finding) error {
	for f.Verdict == rollforward.Ask {
		answer, err := d.ask(ctx, "Type a number to take that file, \"leave\" to give them all up, or Enter to decide later: ")
		if answer == "" {
			return err
		}
		if strings.EqualFold(answer, "leave") {
			f.Leave()
		} else if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(f.Candidates) {
			if err := d.chooseCandidate(ctx, plan, f, f.Candidates[n-1]); err != nil {
				fmt.Fprintln(d.out, printable(err.Error()))
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (d dialogue) chooseCandidate(ctx context.Context, plan *rollforward.Plan, f *rollforward.Finding, c rollforward.Candidate) error {
	name := f.Ident
	if f.NeedsName {
		answer, err := d.ask(ctx, "Its name, with its namespace: ")
		if err != nil {
			return err
		}
		name, err = parseIdent(answer)
		if err != nil {
			return err
		}
	}
	at, err := objects.Parse(c.Location)
	if err != nil {
		return err
	}
	_, err = plan.Take(ctx, at, name)
	return err
}
