package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	awslambda "github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/smithy-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/aws/account"
	"github.com/serac-catalog/serac/internal/server/lambda"
)

const (
	// whoAmIFunction is the logical id of the function that serves whoAmIPath, which changes nothing.
	whoAmIFunction = "ReadAccessFunction"
	whoAmIPath     = "/management/v1/catalog/whoami"
)

// Stack is the CloudFormation stack of the catalog.
type Stack struct {
	Name string
	AWS  aws.Config
}

// directInvocation goes round the gateway with a made-up identity, once without the
// gateway's secret and once with a guess at it.
func (e *exam) directInvocation(ctx context.Context) (string, error) {
	if e.Stack == nil {
		return "", skipped("give --stack to see a function refuse a forged identity")
	}
	found, err := cloudformation.NewFromConfig(e.Stack.AWS).DescribeStackResource(ctx,
		&cloudformation.DescribeStackResourceInput{StackName: &e.Stack.Name, LogicalResourceId: new(whoAmIFunction)})
	if err != nil {
		return "", unlessDenied("cloudformation:DescribeStackResource", err)
	}
	function := found.StackResourceDetail.PhysicalResourceId
	forged := events.APIGatewayProxyRequest{HTTPMethod: http.MethodGet, Path: whoAmIPath, Resource: whoAmIPath}
	forged.RequestContext.Identity.UserArn = "arn:aws:iam::000000000000:user/" + e.scratch
	for _, forged.StageVariables = range []map[string]string{nil, {lambda.SecretVariable: rand.Text()}} {
		payload, _ := json.Marshal(forged) // Strings and numbers always encode.
		out, err := awslambda.NewFromConfig(e.Stack.AWS).Invoke(ctx, &awslambda.InvokeInput{FunctionName: function, Payload: payload})
		if err != nil {
			return "", unlessDenied("lambda:InvokeFunction", err)
		}
		var reply events.APIGatewayProxyResponse
		if json.Unmarshal(out.Payload, &reply) == nil && reply.StatusCode == http.StatusOK {
			return "", fmt.Errorf("%s believed a forged identity", *function)
		}
		if !strings.Contains(reply.Body, lambda.NotFromGateway) {
			return "", fmt.Errorf("%s neither believed nor refused a forged identity: %.300s", *function, out.Payload)
		}
	}
	return "a function that is invoked directly refuses a forged identity", nil
}

// unlessDenied makes a skip of a call that IAM does not allow the doctor's caller.
func unlessDenied(action string, err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && strings.HasPrefix(refusal.ErrorCode(), "AccessDenied") {
		return skipped("to try a forged identity, you need " + action)
	}
	return fmt.Errorf("%s: %w", action, err)
}

const (
	// ampleConcurrency is past what a few engines ask for at once. AWS's usual limit is 1,000.
	ampleConcurrency = 100
	accountPatience  = 10 * time.Second
)

// concurrency never fails: a small account works, and many callers may not read its settings.
func (e *exam) concurrency(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, accountPatience)
	defer cancel()
	shared, err := account.Concurrency(ctx, *e.Account)
	if err != nil {
		return "", skipped("it needs lambda:GetAccountSettings: " + err.Error())
	}
	seen := fmt.Sprintf("your account runs %d functions at once, of which maintenance's jobs and large plans may each take %d", shared, account.WorkersIn(shared))
	if shared < ampleConcurrency {
		return "", limit(seen + `. Requests past that get 500: raise Lambda's "Concurrent executions" in Service Quotas`)
	}
	return seen, nil
}
