// Command gluesync is the Lambda function that follows the catalog's events, and keeps
// the namespaces in SERAC_GLUE_NAMESPACES mirrored in Glue.
package main

import (
	"cmp"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"

	"github.com/serac-catalog/serac/internal/events/bus"
	"github.com/serac-catalog/serac/internal/glue/mirror"
	"github.com/serac-catalog/serac/internal/server/wiring/env"
)

func main() { env.Start(build) }

func build(cloud aws.Config, log *slog.Logger) (any, error) {
	selection, selectionErr := env.Parse("SERAC_GLUE_NAMESPACES", mirror.ParseSelection)
	c, catalogErr := env.Catalog(cloud, log, mirror.Principal)
	if err := cmp.Or(env.Require("SERAC_EVENT_BUS", "SERAC_ACCOUNT"), selectionErr, catalogErr); err != nil {
		return nil, err
	}
	m := &mirror.Mirror{
		Glue: mirror.NewGlue(cloud), Account: os.Getenv("SERAC_ACCOUNT"),
		Catalog: mirror.Local{Catalog: c}, Identity: c.DB.Config.Warehouse.String(), Selection: selection,
		Announce: mirror.AnnounceOn(bus.New(eventbridge.NewFromConfig(cloud), os.Getenv("SERAC_EVENT_BUS"))),
	}
	return mirror.Handler{Mirror: m, Stack: os.Getenv("SERAC_STACK"), Log: log}.Handle, nil
}
