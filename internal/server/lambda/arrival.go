package lambda

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/server/rest"
)

// Anonymous is the principal of an event with no identity, where Settings allow one.
const Anonymous = "anonymous"

const (
	// shutdownMargin leaves time to send a reply before Lambda ends the function.
	shutdownMargin = 2 * time.Second
	// earliestRequestMillis is in 2001. A smaller stamp is absent, or is a
	// stand-in's count of seconds, and says nothing of when the request came.
	earliestRequestMillis = 1e12
)

// arrival trusts only the request context, which the gateway writes and a client cannot.
// That the gateway wrote the event at all is for its Secret to say.
func (g *Gateway) arrival(ctx context.Context, event events.APIGatewayProxyRequest, now time.Time) rest.Arrival {
	from := event.RequestContext
	caller := auth.Caller{
		Principal:   from.Identity.UserArn,
		RequestID:   cmp.Or(from.RequestID, uuid.NewString()),
		Deliverable: func(document []byte) error { return g.deliverable(event, document) },
		Addressable: addressable,
	}
	if caller.Principal == "" && g.settings.AllowAnonymous {
		caller.Principal = Anonymous
	}
	return rest.Arrival{Caller: caller, Deadline: g.deadline(ctx, from.RequestTimeEpoch, now)}
}

// deadline counts from the gateway's clock, because the gateway's 29 seconds
// include the function's cold start.
func (g *Gateway) deadline(ctx context.Context, requestMillis int64, now time.Time) time.Time {
	start := time.UnixMilli(requestMillis)
	if g.settings.IgnoreRequestTime || requestMillis < earliestRequestMillis || start.After(now) {
		start = now
	}
	deadline := start.Add(rest.RequestBudget)
	if end, ok := ctx.Deadline(); ok && end.Add(-shutdownMargin).Before(deadline) {
		return end.Add(-shutdownMargin)
	}
	return deadline
}

// maxPathNameBytes is what a namespace and a name can take of a path. API Gateway refuses a
// request whose method's ARN, which ends in the path, has over 1,600 bytes. The rest is
// kept for the longest region, stage, warehouse and route, so that a name that fits one
// stack fits all.
const maxPathNameBytes = 1200

// addressable counts as the client that escapes most does, which is all but letters, digits and "-._".
func addressable(levels []string) error {
	path := strings.Join(levels, "\x1f")
	// QueryEscape spends one byte on a space or a tilde, where that client spends three.
	size := len(url.QueryEscape(path)) + 2*(strings.Count(path, " ")+strings.Count(path, "~"))
	if size > maxPathNameBytes {
		return fmt.Errorf("with its namespace it takes %d bytes of a URL, and API Gateway leaves room for %d", size, maxPathNameBytes)
	}
	return nil
}
