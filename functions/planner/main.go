// Command planner is the Lambda function of planTableScan, and, without SERAC_OPERATION,
// the worker that it hands large plans to. It is apart from the API's because iceberg-go
// would slow every cold start.
package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/aws/account"
	"github.com/serac-catalog/serac/internal/catalog/workers"
	"github.com/serac-catalog/serac/internal/planner"
	"github.com/serac-catalog/serac/internal/planner/plans"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/server/wiring/env"
)

func main() {
	build := route
	if os.Getenv("SERAC_OPERATION") == "" {
		build = worker
	}
	env.Start(build)
}

func worker(cloud aws.Config, log *slog.Logger) (any, error) {
	c, err := env.Catalog(cloud, log)
	if err != nil {
		return nil, err
	}
	// It only leaves the pool, and so needs no size.
	return planner.New(planner.Config{Catalog: c, Log: log, Workers: workers.Planning(c.DB.Config.Store, nil, time.Now)}).Work, nil
}

func route(cloud aws.Config, log *slog.Logger) (any, error) {
	door, err := env.API(cloud, log, time.Now, func(routes *rest.Config) {
		config := planner.Config{Catalog: routes.Catalog, Log: log}
		if name := os.Getenv("SERAC_PLAN_WORKER"); name != "" {
			config.HandOver = invoker(lambda.NewFromConfig(cloud), name)
			config.Workers = workers.Planning(routes.Catalog.DB.Config.Store, account.Workers(cloud, log), time.Now)
		}
		routes.Planner = planner.New(config)
	})
	if err != nil {
		return nil, err
	}
	return door.Entry(), nil
}

// invoker leaves a plan in Lambda's own queue, since this instance is frozen once it has replied.
func invoker(client *lambda.Client, function string) func(context.Context, plans.Ref) error {
	return func(ctx context.Context, ref plans.Ref) error {
		payload, err := json.Marshal(ref)
		if err != nil {
			return err
		}
		_, err = client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, InvocationType: types.InvocationTypeEvent, Payload: payload})
		return err
	}
}
