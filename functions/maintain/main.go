// Command maintain is the Lambda function that runs maintenance jobs and purges.
package main

import (
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/serac-catalog/serac/internal/aws/account"
	"github.com/serac-catalog/serac/internal/catalog/workers"
	"github.com/serac-catalog/serac/internal/maintenance/jobs"
	"github.com/serac-catalog/serac/internal/server/wiring/env"
)

func main() { env.Start(build) }

func build(cloud aws.Config, log *slog.Logger) (any, error) {
	// Near the function's memory, collecting garbage more often is better than being killed.
	if megabytes := int64(lambdacontext.MemoryLimitInMB); megabytes > 0 {
		debug.SetMemoryLimit(megabytes << 20 * 3 / 4)
	}
	// Stack is the dimension of the function's metric.
	log = log.With("Stack", os.Getenv("SERAC_STACK"))
	c, err := env.Catalog(cloud, log)
	if err != nil {
		return nil, err
	}
	scheduler := jobs.Scheduler(c, log)
	scheduler.Workers = workers.Maintenance(c.DB.Config.Store, account.Workers(cloud, log), time.Now)
	return scheduler.Handle, nil
}
