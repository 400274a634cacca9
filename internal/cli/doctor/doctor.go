// Package doctor checks a live catalog from outside, in a scratch namespace. It
// tries what stand-ins for AWS cannot: signatures, the gateway's handling of
// paths and bodies, DynamoDB under contention, and the way to the event bus.
// It may import server, the features, catalog and the ground.
package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/serac-catalog/serac/internal/api/client"
)

// cleanUpTime allows for a dozen drops that each start a cold function.
const cleanUpTime = 2 * time.Minute

// Config says what to examine.
type Config struct {
	Client *client.Client
	// Bus is where events should arrive. Without one, that check is skipped.
	Bus *Bus
	// Stack holds the functions to invoke directly. Without one, that check is skipped.
	Stack *Stack
	// Account is the one whose limit on functions to read. Without one, that check is left out.
	Account *aws.Config
	// Out gets a line for each check.
	Out io.Writer
}

// Finding is the outcome of one check: ok, limit, skip or fail. Only a failure has advice.
type Finding struct {
	Check   string `json:"check"`
	Outcome string `json:"outcome"`
	Text    string `json:"text"`
	Advice  string `json:"advice,omitzero"`
}

// A check returns what it saw, or an error: a failure unless it is a remark.
type check struct {
	name   string
	run    func(*exam, context.Context) (string, error)
	advice string
}

// remark is an outcome that is neither a pass nor a failure.
type remark struct{ label, text string }

func (r remark) Error() string { return r.text }

func limit(text string) error   { return remark{"limit", text} }
func skipped(text string) error { return remark{"skip", text} }

const readTheLog = "Look for the request id in the functions' log, or in the output of serac serve."

var checks = []check{
	{"authentication", (*exam).authentication, "Anyone who can reach this address can use the catalog. Every method needs AWS_IAM authorization or a token; give serac serve --auth."},
	{"direct invocation", (*exam).directInvocation, "Check the stack's name and region, and deploy today's template. Until this passes, give nobody lambda:InvokeFunction on its functions."},
	{"errors", (*exam).errorShapes, "Declare the HEAD routes and the gateway responses, as template.yaml does."},
	{"nested namespaces", (*exam).nestedNamespaces, pathAdvice},
	{"awkward names", (*exam).awkwardNames, pathAdvice},
	{"slash in a name", (*exam).slashInName, "Something before the catalog decodes %2F. Use a REST API, not an HTTP API, and no proxy that rewrites paths."},
	{"long name", (*exam).longName, "Something before the catalog limits the length of a path more than API Gateway does."},
	{"empty replies", onTable("empty", (*exam).emptyReplies), "Turn StreamReplies off, if it is on, and check what lies before the catalog."},
	{"large reply", onTable("large", (*exam).largeReply), "With SERAC_GZIP, the API needs the binary media type */*. Turn gzip off behind a gateway that cannot decode base64."},
	{"racing commits", onTable("race", (*exam).racingCommits), "Do not trust this endpoint with data until you know why. Check that nothing before it caches or repeats requests."},
	{"racing creates", (*exam).racingCreates, "Look for throttling of the API, the functions and the DynamoDB table."},
	{"latency", onTable("latency", (*exam).latency), readTheLog},
	{"event", (*exam).eventArrives, "Check the bus's name and region, your rights to EventBridge and SQS, and the relay's log and alarms."},
	{"concurrency", (*exam).concurrency, ""},
}

// onTable makes a check of one that needs a new table, and is given its name.
func onTable(name string, run func(*exam, context.Context, string) (string, error)) func(*exam, context.Context) (string, error) {
	return func(e *exam, ctx context.Context) (string, error) {
		if _, err := e.createTable(ctx, name); err != nil {
			return "", err
		}
		return run(e, ctx, name)
	}
}

// exam is one run's state.
type exam struct {
	Config
	// scratch names the namespace, the rule and the queue.
	scratch  string
	findings []Finding
	failures int
	// undo holds the steps of the clean-up, each added before what it removes is
	// made, since a request that fails may yet have landed.
	undo []func(context.Context) error
}

// Run makes every check and then removes what it made, even if ctx has ended. It returns
// what it printed, and an error if a check or the clean-up failed, or if it was cut short.
func Run(ctx context.Context, config Config) ([]Finding, error) {
	e := &exam{Config: config, scratch: "serac_doctor_" + strings.ToLower(rand.Text()[:12])}
	seen, err := e.createScratch(ctx)
	advice := "The doctor needs to create, change and drop namespaces and tables. " + readTheLog
	if client.StatusOf(err) == http.StatusForbidden {
		// Nothing was made, so there is nothing to clean up.
		e.undo = nil
		advice = "Its caller lacks a grant. An administrator can give one: serac grant create --to ROLE warehouse " + e.Client.Prefix()
	}
	if errors.Is(err, errProtected) {
		advice = "Examine another warehouse of the catalog, with --warehouse-name."
	}
	e.report("scratch namespace", seen, err, advice)
	if err == nil {
		for _, c := range checks {
			if c.name == "concurrency" && e.Account == nil {
				continue
			}
			seen, err := c.run(e, ctx)
			if ctx.Err() != nil {
				break
			}
			e.report(c.name, seen, err, c.advice)
		}
	}
	if len(e.undo) > 0 {
		e.report("clean-up", "removed "+e.scratch, e.cleanUp(ctx), "Remove what is left by hand: all of it is named "+e.scratch+".")
	}

	switch {
	case ctx.Err() != nil:
		return e.findings, errors.New("interrupted before every check had run")
	case e.failures > 0:
		return e.findings, fmt.Errorf("%d of the checks failed", e.failures)
	}
	return e.findings, nil
}

func (e *exam) cleanUp(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	for _, undo := range slices.Backward(e.undo) {
		err = errors.Join(err, undo(ctx))
	}
	return err
}

func (e *exam) report(name, seen string, err error, advice string) {
	label, found := "ok", Finding{Check: name, Outcome: "ok", Text: seen}
	if r, ok := errors.AsType[remark](err); ok {
		label, seen = r.label, r.text
		found.Outcome, found.Text = label, seen
	} else if err != nil {
		e.failures++
		found.Outcome, found.Text, found.Advice = "fail", err.Error(), advice
		label, seen = "FAIL", strings.ReplaceAll(err.Error(), "\n", "; ")+"\n      "+advice
	}
	fmt.Fprintf(e.Out, "%-5s %-18s %s\n", label, name, seen)
	e.findings = append(e.findings, found)
}

// do sends nothing once ctx has ended, but lets a request in flight finish, so
// that none lands behind the clean-up.
func (e *exam) do(ctx context.Context, method, path string, body, into any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return e.Client.Do(context.WithoutCancel(ctx), method, path, nil, body, into)
}

// standIn reports whether the endpoint is an open one on this machine, of which
// less is expected than of a deployment.
func (e *exam) standIn() bool {
	uri := e.Client.URI()
	local := client.OnThisMachine(uri) || strings.HasSuffix(uri.Hostname(), ".localhost")
	return local && !e.Client.Authenticates()
}

// ignoreMissing accepts only the catalog's own word that there is nothing to remove.
func ignoreMissing(err error) error {
	if e, ok := errors.AsType[*client.Error](err); ok && e.Status == http.StatusNotFound && strings.HasPrefix(e.Type, "NoSuch") {
		return nil
	}
	return err
}
