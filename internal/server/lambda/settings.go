package lambda

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/serac-catalog/serac/internal/aws/metric"
	"github.com/serac-catalog/serac/internal/server/rest"
)

const (
	secretSetting = "SERAC_GATEWAY_SECRET_ID"
	// undeployedSecret is what sam local makes of the template's reference to the secret: its
	// logical id. CloudFormation gives an ARN.
	undeployedSecret = "GatewaySecret"
)

// UnderSAMLocal reports whether sam local runs this function, given os.Getenv. AWS_SAM_LOCAL
// alone does not say so, since a deployed function can be given any variable.
func UnderSAMLocal(getenv func(string) string) bool {
	return getenv("AWS_SAM_LOCAL") == "true" && getenv(secretSetting) == undeployedSecret
}

// Settings adapt the front door to its API, or to a stand-in for API Gateway.
type Settings struct {
	// SecretID names the gateway's Secret in Secrets Manager. Only sam local has none.
	SecretID string
	// DecodesPath says that events carry the path already percent-decoded. That
	// cannot be told from a path itself, since a name may hold "%41".
	DecodesPath bool
	// AllowAnonymous serves events that carry no IAM identity.
	AllowAnonymous bool
	// BearerTokens says that an event with no IAM identity must carry a token. It
	// excludes AllowAnonymous, which would serve such an event without looking.
	BearerTokens bool
	// IgnoreRequestTime starts each request's budget when the function gets it.
	// sam local stamps every event with the time at which it was itself started.
	IgnoreRequestTime bool
	// Gzip compresses large replies. It needs an API with binary media types.
	Gzip bool
	// Streaming says that the route's integration expects a stream.
	Streaming bool
}

// SettingsFrom reads Settings from the environment, given os.Getenv. sam local
// implies DecodesPath, AllowAnonymous and IgnoreRequestTime, unless a SERAC_ variable
// overrides that, and cannot stream.
func SettingsFrom(getenv func(string) string) (Settings, error) {
	samLocal := UnderSAMLocal(getenv)
	var faults []error
	read := func(name string, fallback bool) bool {
		text := getenv(name)
		if text == "" {
			return fallback
		}
		on, err := strconv.ParseBool(text)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s is %q: use true or false", name, text))
		}
		return on
	}
	bearer := read("SERAC_BEARER_TOKENS", false)
	settings := Settings{
		BearerTokens:      bearer,
		Gzip:              read("SERAC_GZIP", false),
		Streaming:         read("SERAC_STREAMING", false) && !samLocal,
		DecodesPath:       read("SERAC_GATEWAY_DECODES_PATH", samLocal),
		AllowAnonymous:    read("SERAC_ALLOW_ANONYMOUS", samLocal && !bearer),
		IgnoreRequestTime: samLocal,
	}
	if !samLocal {
		settings.SecretID = getenv(secretSetting)
	}
	if !samLocal && (settings.SecretID == "" || settings.SecretID == undeployedSecret) {
		faults = append(faults, fmt.Errorf("%s must be the ARN of the stack's %s", secretSetting, undeployedSecret))
	}
	if bearer && settings.AllowAnonymous {
		faults = append(faults, errors.New("SERAC_ALLOW_ANONYMOUS and SERAC_BEARER_TOKENS cannot both be true"))
	}
	return settings, errors.Join(faults...)
}

// Metrics returns what turns a request's log line into CloudWatch metrics, or nil if
// detail is "" or "off".
func Metrics(stack, detail string) (func(rest.Outcome) []slog.Attr, error) {
	latency := metric.Metric{Name: "Latency", Unit: "Milliseconds", Dimensions: []string{metric.Stack}}
	switch detail {
	case "", "off":
		return nil, nil
	case "operation":
		latency.Dimensions = []string{metric.Stack, "Operation"}
	case "stack":
	default:
		return nil, fmt.Errorf("SERAC_METRICS is %q: use operation, stack or off", detail)
	}
	return func(o rest.Outcome) []slog.Attr {
		if o.Operation == "" {
			return nil
		}
		attrs := []slog.Attr{slog.String(metric.Stack, stack), slog.String("Operation", o.Operation), slog.Float64(latency.Name, o.Milliseconds())}
		metrics := []metric.Metric{latency}
		count := func(name string, happened bool) {
			if happened {
				attrs, metrics = append(attrs, slog.Int(name, 1)), append(metrics, metric.Count(name))
			}
		}
		count("Faults", o.Status >= http.StatusInternalServerError)
		count("Conflicts", o.Status == http.StatusConflict)
		count("UnknownOutcomes", o.Unknown())
		return append(attrs, metric.Declare(metrics...))
	}, nil
}
