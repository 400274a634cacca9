// Package rest serves the Iceberg REST protocol over a catalog.
//
// It owns what is HTTP and nothing else: the endpoint table, the spelling of
// names in URLs, the shapes of requests and replies, and the one mapping from
// errors to statuses. Front doors say who is calling, through WithArrival.
//
// The table is in endpoints.go for Iceberg's operations and in management.go for Serac's
// own. dispatch, in this file, takes every request from there to its handler.
//
// It may import the rest of server, the features, catalog and the ground.
package rest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/vending"
)

// RequestBudget is how long a request may take. It ends well before API Gateway's
// 29 seconds, whose 504 some clients answer by sending a commit again.
const RequestBudget = txn.MaxChangeTime

// RequestIDHeader carries the id under which a request was logged.
const RequestIDHeader = "X-Request-Id"

// Config is what a handler serves.
type Config struct {
	Catalog *catalog.Catalog
	Log     *slog.Logger
	// Identity, if set, issues bearer tokens, and takes them from callers whom the front
	// door does not know.
	Identity *identity.Service
	// Storage, if set, hands out keys and signs requests.
	Storage *vending.Service
	// WakeMaintenance, if set, is called when a run has been requested. On AWS the table's stream does that.
	WakeMaintenance func()
	// Runner is set if nothing that belongs to this server runs maintenance.
	Runner api.Runner
	// Planner is needed by the operations that have PlanScans.
	Planner Planner
	// ClientDefaults are added to the defaults in /v1/config, which a client's own settings override.
	ClientDefaults map[string]string
	// Operation, if set, names the one Function to serve.
	Operation string
	// Annotate, if set, adds to each request's log line.
	Annotate func(Outcome) []slog.Attr
	// Observe, if set, is told how each request ended.
	Observe func(Outcome)
}

// Arrival is what a front door knows about a request.
type Arrival struct {
	Caller auth.Caller
	// Deadline, if zero, is RequestBudget from now.
	Deadline time.Time
	// Refusal, if set, is why the front door turns the request away. It is answered
	// and logged like any other error.
	Refusal error
}

type arrivalKey struct{}

// WithArrival attaches an Arrival to a request's context. A request without one
// has no caller, unless it brings a bearer token.
func WithArrival(ctx context.Context, a Arrival) context.Context {
	return context.WithValue(ctx, arrivalKey{}, a)
}

// ArrivalOf returns what WithArrival attached, or the zero Arrival.
func ArrivalOf(ctx context.Context) Arrival {
	arrival, _ := ctx.Value(arrivalKey{}).(Arrival)
	return arrival
}

type server struct {
	Config
	routes []route
}

// New returns the handler of the REST API.
func New(config Config) (http.Handler, error) {
	if config.Operation == "" {
		return newServer(config, Endpoints()...), nil
	}
	for _, f := range Functions() {
		if f.Name == config.Operation {
			return newServer(config, f.Endpoints...), nil
		}
	}
	return nil, fmt.Errorf("there is no operation %q", config.Operation)
}

func newServer(config Config, endpoints ...Endpoint) *server {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &server{config, convert(endpoints, func(e Endpoint) route { return route{e, strings.Split(e.Path, "/")} })}
}

func (s *server) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	started := time.Now()
	arrival := ArrivalOf(httpRequest.Context())
	if arrival.Caller.RequestID == "" {
		arrival.Caller.RequestID = uuid.NewString()
	}
	if arrival.Deadline.IsZero() {
		arrival.Deadline = started.Add(RequestBudget)
	}
	// A client that hangs up must not interrupt a change halfway.
	ctx, cancel := context.WithDeadline(context.WithoutCancel(httpRequest.Context()), arrival.Deadline)
	defer cancel()

	r := &request{Request: httpRequest, server: s, caller: arrival.Caller, writer: w}
	answer, err := s.answer(ctx, r, arrival.Refusal)
	if err != nil {
		answer = errorReply(err, r.caller.RequestID)
	}
	w.Header().Set(RequestIDHeader, r.caller.RequestID)
	size, sendErr := answer.write(w, r.Method)
	s.logRequest(ctx, r, Outcome{
		Operation: r.endpoint.Operation, Status: answer.status, Bytes: size, Took: time.Since(started), Err: cmp.Or(err, sendErr),
	})
}

func (s *server) answer(ctx context.Context, r *request, refusal error) (_ reply, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	if refusal != nil {
		return reply{}, refusal
	}
	result, err := s.dispatch(ctx, r)
	if err != nil {
		return reply{}, err
	}
	answer, err := replyOf(result)
	if err != nil {
		return reply{}, err
	}
	return answer, answer.reserve(r.writer, r.Method)
}

func (s *server) dispatch(ctx context.Context, r *request) (_ any, err error) {
	r.endpoint, r.params, err = match(s.routes, r.Method, r.URL.EscapedPath())
	if err != nil {
		return nil, err
	}
	if err := r.parseQuery(); err != nil {
		return nil, err
	}
	if r.endpoint.Path == TokensPath {
		if err := r.readBody(maxFormBytes); err != nil {
			return nil, badTokenRequest("invalid_request", "%v", err)
		}
		return r.endpoint.handle(ctx, r)
	}
	if name := cmp.Or(r.param("table"), r.param("view")); name != "" {
		ctx = s.Catalog.DB.Expect(ctx, r.param("prefix"), r.named(name))
	}
	if err := s.authenticate(ctx, r); err != nil {
		return nil, err
	}
	r.caller.Operation = r.endpoint.Operation
	r.call, err = s.begin(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := r.readBody(MaxRequestBytes); err != nil {
		return nil, err
	}
	return r.inEachSpelling(func() (any, error) {
		idempotency, err := r.idempotency()
		if err != nil {
			return nil, err
		}
		r.call = r.call.Under(idempotency)
		return r.endpoint.handle(ctx, r)
	})
}

func (s *server) begin(ctx context.Context, r *request) (*catalog.Call, error) {
	if r.endpoint.Path == configPath {
		return s.Catalog.Begin(ctx, r.caller, r.query.Get("warehouse"))
	}
	if _, ok := r.params["prefix"]; ok {
		return s.Catalog.Begin(ctx, r.caller, r.param("prefix"))
	}
	return s.Catalog.BeginCatalog(ctx, r.caller)
}
