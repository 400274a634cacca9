// Command maintain is the Lambda function that runs maintenance jobs and purges.
package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/serac-catalog/serac/internal/upkeep/jobs"
	"github.com/serac-catalog/serac/internal/wiring"
)

func main() {
	// Stack is the dimension of the function's metric.
	log := slog.New(slog.NewJSONHandler(os.Stdout, nil)).With("Stack", os.Getenv("SERAC_STACK"))
	c, err := wiring.Catalog(context.Background(), log, time.Now)
	if err != nil {
		log.Error("cannot start", "error", err)
		os.Exit(1)
	}
	lambda.Start(jobs.Scheduler(c, log).Handle)
}
