// Package lambda is the front door on Lambda: it turns the proxy events of an
// API Gateway REST API into net/http requests, and the replies back.
//
// An invocation never fails. The gateway would answer 502, which some clients
// resend and none can explain, so every fault becomes Iceberg's error JSON.
//
// It may import the server's packages and all below, but nothing that reads data files.
package lambda

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/server/rest"
)

// retrySeconds lets the five retries of Iceberg's Java client span a stage's deployment.
const retrySeconds = "30"

// Gateway serves an http.Handler to API Gateway.
type Gateway struct {
	handler  http.Handler
	settings Settings
	secret   *Secret
	log      *slog.Logger
	adapter  core.RequestAccessor
}

// New returns the front door of handler. It logs only the replies that it makes itself.
// secret is nil only behind a stand-in.
func New(handler http.Handler, settings Settings, secret *Secret, log *slog.Logger) *Gateway {
	return &Gateway{handler: handler, settings: settings, secret: secret, log: log}
}

// Entry returns the handler for lambda.Start: Handle, or Stream if the settings say so.
func (g *Gateway) Entry() any {
	if g.settings.Streaming {
		return g.Stream
	}
	return g.Handle
}

// Handle answers one event. Its error, which lambda.Start requires, is always nil.
func (g *Gateway) Handle(ctx context.Context, event events.APIGatewayProxyRequest) (events.APIGatewayProxyResponse, error) {
	// Nothing further in sees the secret, and so nothing can log it.
	presented := event.StageVariables[SecretVariable]
	event.StageVariables = nil
	arrival := g.arrival(ctx, event, time.Now())
	if refused := g.admit(ctx, presented, arrival.Deadline); refused != nil {
		// The log must not repeat an identity that nobody vouches for.
		arrival.Caller.Principal = ""
		return g.refuse(ctx, event, arrival.Caller, refused), nil
	}
	reply, refused := g.serve(rest.WithArrival(ctx, arrival), event)
	if refused != nil {
		return g.refuse(ctx, event, arrival.Caller, refused), nil
	}
	return reply, nil
}

// admit refuses with 503, because the only clients that meet it are those of a stack whose
// functions have been updated and whose stage has not yet. They should try again.
func (g *Gateway) admit(ctx context.Context, presented string, deadline time.Time) *rest.Error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := g.secret.check(ctx, presented, time.Now())
	if err == nil {
		return nil
	}
	if errors.Is(err, errNotFromGateway) {
		return unavailable(NotFromGateway + ", or the stack is being updated. Nothing was done")
	}
	g.log.ErrorContext(ctx, "cannot tell who is calling", "error", err)
	return unavailable("The function cannot read its gateway's secret, and its log has the cause. Nothing was done")
}

func (g *Gateway) refuse(ctx context.Context, event events.APIGatewayProxyRequest, caller auth.Caller, refused *rest.Error) events.APIGatewayProxyResponse {
	g.log.WarnContext(ctx, "refused at the gateway",
		"request_id", caller.RequestID, "principal", caller.Principal,
		"method", event.HTTPMethod, "resource", event.Resource, "status", refused.Status, "error", refused.Message)
	w := core.NewProxyResponseWriter()
	w.Header().Set(rest.RequestIDHeader, caller.RequestID)
	if refused.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", retrySeconds)
	}
	rest.WriteError(w, refused.Status, refused.Type, refused.Message)
	return collect(w, event.HTTPMethod)
}

func badRequest(message string) *rest.Error {
	return &rest.Error{Status: http.StatusBadRequest, Type: "BadRequestException", Message: message}
}

func unavailable(message string) *rest.Error {
	return &rest.Error{Status: http.StatusServiceUnavailable, Type: "ServiceUnavailableException", Message: message}
}

// unknownOutcome is for a request that may have changed something. 500 is the one
// status after which no client resends a commit or deletes its files.
func unknownOutcome(message string) *rest.Error {
	return &rest.Error{Status: http.StatusInternalServerError, Type: "CommitStateUnknownException", Message: message}
}

func (g *Gateway) serve(ctx context.Context, event events.APIGatewayProxyRequest) (reply events.APIGatewayProxyResponse, refused *rest.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			g.log.ErrorContext(ctx, "handler panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			refused = unknownOutcome("Internal error: the function's log has the cause")
		}
	}()
	req, err := g.request(ctx, event)
	if err != nil {
		return reply, badRequest("Malformed request: " + err.Error())
	}
	reply = g.respond(req, g.mayGzip(event))
	if g.settings.Streaming {
		return reply, nil
	}
	return reply, checkReplySize(reply, event.HTTPMethod)
}

// streamBytesASecond is all that Lambda sends past a stream's first 6 MB, and API Gateway
// past its first 10 MB.
const streamBytesASecond = 2_000_000

// StreamTimeout is how long a function that streams, and its integration, must be allowed: a
// request's time, and then that of the largest reply. Any less cuts off a commit's 200.
const StreamTimeout = rest.RequestBudget + (metadata.MaxFileBytes+envelopeBytes)/streamBytesASecond*time.Second + shutdownMargin

// Stream is Handle for a streaming integration, which the adapter does not know.
func (g *Gateway) Stream(ctx context.Context, event events.APIGatewayProxyRequest) (*events.APIGatewayProxyStreamingResponse, error) {
	reply, err := g.Handle(ctx, event)
	// Without a length, API Gateway declares a chunked body, which a 204, a 304 or the reply
	// to HEAD cannot have. With one, a client also notices a stream that broke off.
	http.Header(reply.MultiValueHeaders).Set("Content-Length", strconv.Itoa(len(reply.Body)))
	return &events.APIGatewayProxyStreamingResponse{
		StatusCode: reply.StatusCode, MultiValueHeaders: reply.MultiValueHeaders, Body: strings.NewReader(reply.Body),
	}, err
}
