// Command api is the Lambda function behind every route of the REST API. Each
// route deploys it under a role of its own, and names its operation in
// SERAC_OPERATION.
package main

import (
	"log/slog"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/serac-catalog/serac/internal/server/wiring/env"
)

func main() { env.Start(build) }

func build(cloud aws.Config, log *slog.Logger) (any, error) {
	door, err := env.API(cloud, log, time.Now)
	if err != nil {
		return nil, err
	}
	return door.Entry(), nil
}
