package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/events/bus"
	"github.com/serac-catalog/serac/internal/events/delivery"
	"github.com/serac-catalog/serac/internal/events/webhook"
)

type forwardFlags struct {
	storage      storageFlags
	destinations destinationFlags
	log          logFlags
}

func newForwardCommand() *cobra.Command {
	var flags forwardFlags
	cmd := &cobra.Command{
		Use:   "forward",
		Short: "Deliver a catalog's events without serving it",
		Long: "Deliver events from the catalog's table to a bus or to webhooks, at least once, until stopped.\n" +
			"It stands in for the relay where no stream trigger runs, as under sam local.",
		Example: "  serac events forward --dynamodb-table serac --warehouse s3://my-bucket/warehouse --event-bus serac",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runForward(cmd, &flags) },
	}
	flags.storage.register(cmd.Flags())
	flags.destinations.register(cmd.Flags())
	flags.log.register(cmd.Flags())
	return cmd
}

func runForward(cmd *cobra.Command, flags *forwardFlags) (err error) {
	ctx := cmd.Context()
	if flags.destinations.bus == "" && len(flags.destinations.webhooks) == 0 {
		return misuse("say where the events go, with --event-bus or --webhook")
	}
	log, err := flags.log.logger(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	s, err := flags.storage.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.config.Log = log
	routes, err := s.assemble(ctx)
	if err != nil {
		return err
	}
	d, err := flags.destinations.open(ctx, s, routes.Catalog, flags.storage.data)
	if err != nil {
		return err
	}
	if out := printerOf(cmd); out.json {
		err = out.show(map[string]any{"state": s.state, "destinations": d.names})
	} else {
		_, err = fmt.Fprintf(out.out, "Serac is forwarding events\n  State      %s\n%s", s.state, &d.summary)
	}
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	for _, follower := range d.followers {
		running.Go(func() { follower.Run(ctx) })
	}
	running.Wait()
	return nil
}

// busBatch is what one PutEvents takes, so that a retry repeats no more than that.
const busBatch = 10

// destinationFlags say where events go.
type destinationFlags struct {
	webhooks []string
	secret   string
	bus      string
}

func (f *destinationFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.webhooks, "webhook", nil, "post every event to this `URL`; can be repeated")
	flags.StringVar(&f.secret, "webhook-secret", "", "`secret` that signs webhooks (default: made once, in DATA/webhook-secret)")
	flags.StringVar(&f.bus, "event-bus", "", "put every event on the EventBridge bus of this `name`")
}

// deliveries is what the flags name, opened.
type deliveries struct {
	followers []*delivery.Follower
	names     []string
	// summary has a line for each, for people.
	summary strings.Builder
}

// open checks every destination, and only then gives the new ones a cursor.
func (f *destinationFlags) open(ctx context.Context, s *storage, c *catalog.Catalog, data string) (*deliveries, error) {
	d := &deliveries{}
	destinations, secretPath, err := f.hooks(data)
	if err != nil {
		return nil, err
	}
	if f.bus != "" {
		b, err := openBus(ctx, f.bus, awsconfig.Load)
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, delivery.Destination{Identity: "bus " + f.bus, Name: "bus " + f.bus, Label: "bus", Batch: busBatch, Send: b.Publish})
	}
	for _, to := range destinations {
		follower, err := delivery.Open(ctx, s.eventSource(c), to)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", to.Name, err)
		}
		d.followers, d.names = append(d.followers, follower), append(d.names, to.Name)
		fmt.Fprintf(&d.summary, "  Events     %s\n", to.Name)
	}
	if secretPath != "" {
		fmt.Fprintf(&d.summary, "  Secret     %s\n", secretPath)
	}
	return d, nil
}

// hooks also returns the secret's path, if the secret is kept in a file.
func (f *destinationFlags) hooks(data string) (destinations []delivery.Destination, secretPath string, err error) {
	if len(f.webhooks) == 0 {
		return nil, "", nil
	}
	secret, secretPath, err := f.webhookSecret(data)
	if err != nil {
		return nil, "", err
	}
	for i, address := range f.webhooks {
		hook, err := webhook.New(address, secret)
		if err != nil {
			return nil, "", misuse("invalid --webhook number %d: %w", i+1, err)
		}
		if !slices.Contains(f.webhooks[:i], address) {
			label := fmt.Sprint("webhook ", i+1)
			destinations = append(destinations, delivery.Destination{Identity: "webhook " + address, Name: label + " at " + hook.Host(), Label: label, Batch: 1, Send: hook.Send})
		}
	}
	return destinations, secretPath, nil
}

// webhookSecret returns the flag's secret, or else the one in the data folder and its path.
func (f *destinationFlags) webhookSecret(data string) (secret webhook.Secret, path string, err error) {
	if f.secret != "" {
		secret, err = webhook.ParseSecret(f.secret)
		if err != nil {
			return secret, "", misuse("invalid --webhook-secret: %w", err)
		}
		return secret, "", nil
	}
	path, err = filepath.Abs(filepath.Join(data, "webhook-secret"))
	if err != nil {
		return secret, "", err
	}
	secret, err = webhook.KeepSecret(path)
	return secret, path, err
}

// openBus checks that the bus exists, since a missing one swallows events.
func openBus(ctx context.Context, name string, settings func(context.Context) (aws.Config, error)) (*bus.Bus, error) {
	cloud, err := settings(ctx)
	if err != nil {
		return nil, err
	}
	b := bus.New(eventbridge.NewFromConfig(cloud), name)
	return b, b.Check(ctx)
}
