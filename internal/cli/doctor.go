package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/cli/doctor"
)

// defaultEventWait outlasts the minute that a new queue's policy can take to apply.
const defaultEventWait = 90 * time.Second

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try a running catalog from outside, and say what to mend",
		Long: "Check authentication, names, large replies, racing writers and events, in a scratch\n" +
			"namespace that is dropped afterwards. The exit status is 1 if a check fails.",
		Example: "  serac doctor --uri https://abc123.execute-api.eu-west-1.amazonaws.com/catalog --stack serac --event-bus serac",
		Args:    takes(0, 0),
	}
	var bus doctor.Bus
	var stack doctor.Stack
	cmd.Flags().StringVar(&stack.Name, "stack", "", "invoke a function of the CloudFormation stack of this `name` directly, to see it refuse a forged identity")
	cmd.Flags().StringVar(&bus.Name, "event-bus", "", "see an event arrive on the EventBridge bus of this `name`, by a temporary rule and queue")
	cmd.Flags().DurationVar(&bus.Patience, "event-wait", defaultEventWait, "how long to wait for that event")
	return calling(cmd, func(ctx context.Context, s *session, _ []string) error { return runDoctor(ctx, s, &bus, &stack) })
}

func runDoctor(ctx context.Context, s *session, bus *doctor.Bus, stack *doctor.Stack) error {
	if bus.Patience <= 0 {
		return misuse("invalid --event-wait %v: it must be above zero", bus.Patience)
	}
	err := s.enter(ctx)
	if errorType(err) == "ForbiddenException" {
		return fmt.Errorf("%w\nThe doctor needs: serac grant create --to ROLE warehouse NAME", err)
	}
	if err != nil {
		return err
	}
	cloud, err := s.cloud(ctx)
	if err != nil && (bus.Name != "" || stack.Name != "" || s.Region() != "") {
		return err
	}
	exam := doctor.Config{Client: s.Client, Out: s.out}
	if bus.Name != "" {
		exam.Bus, bus.AWS = bus, cloud
	}
	if stack.Name != "" {
		exam.Stack, stack.AWS = stack, cloud
	}
	if s.Region() != "" {
		exam.Account = &cloud
	}
	if s.json {
		exam.Out = io.Discard
	}
	findings, err := doctor.Run(ctx, exam)
	return errors.Join(err, s.show(findings))
}
