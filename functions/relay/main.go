// Command relay is the Lambda function that reads the catalog's stream and
// publishes its journal on the bus named in SERAC_EVENT_BUS.
package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	awslambda "github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/serac-catalog/serac/internal/events/bus"
	"github.com/serac-catalog/serac/internal/events/relay"
	"github.com/serac-catalog/serac/internal/server/lambda"
	"github.com/serac-catalog/serac/internal/server/wiring/env"
	"github.com/serac-catalog/serac/internal/store/dynamo"
)

func main() { env.Start(build) }

func build(cloud aws.Config, log *slog.Logger) (any, error) {
	if err := env.Require("SERAC_EVENT_BUS"); err != nil {
		return nil, err
	}
	r := &relay.Relay{Bus: bus.New(eventbridge.NewFromConfig(cloud), os.Getenv("SERAC_EVENT_BUS")), Stack: os.Getenv("SERAC_STACK"), Log: log}
	// Under sam local the records are samples, and no stream brings any.
	if !lambda.UnderSAMLocal(os.Getenv) {
		r.Journal = dynamo.New(dynamodb.NewFromConfig(cloud), os.Getenv("SERAC_DYNAMODB_TABLE"))
	}
	if maintain := os.Getenv("SERAC_MAINTAIN_FUNCTION"); maintain != "" {
		client := awslambda.NewFromConfig(cloud)
		r.Wake = func(ctx context.Context) error {
			_, err := client.Invoke(ctx, &awslambda.InvokeInput{FunctionName: &maintain, InvocationType: types.InvocationTypeEvent, Payload: []byte("{}")})
			return err
		}
	}
	return r.Handle, nil
}
