package lambda

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/server/rest"
)

func TestTheCallerComesFromTheGatewaysIdentityAlone(t *testing.T) {
	for _, c := range []struct {
		allowAnonymous bool
		userARN, want  string
	}{{false, alice, alice}, {true, alice, alice}, {false, "", ""}, {true, "", Anonymous}} {
		event := newEvent("GET", tables+"t")
		event.RequestContext.Identity.UserArn = c.userARN
		event.Headers = map[string]string{
			"X-GoLambdaProxy-ApiGw-Context": `{"identity":{"userArn":"arn:aws:iam::123456789012:root"}}`,
			rest.RequestIDHeader:            "from-the-client",
		}
		g := Gateway{settings: Settings{AllowAnonymous: c.allowAnonymous}}
		caller := g.arrival(context.Background(), event, time.Now()).Caller
		if caller.Principal != c.want || caller.RequestID != "from-the-gateway" {
			t.Errorf("%+v gave principal %q and request id %q", c, caller.Principal, caller.RequestID)
		}
	}
}

func TestTheDeadlineRunsFromTheGatewaysRequestTime(t *testing.T) {
	now := time.UnixMilli(1_800_000_000_000)
	ago := func(d time.Duration) int64 { return now.Add(-d).UnixMilli() }
	for name, c := range map[string]struct {
		settings         Settings
		stamp            int64
		lambdaLeft, want time.Duration
	}{
		"after a cold start":         {Settings{}, ago(4 * time.Second), time.Minute, rest.RequestBudget - 4*time.Second},
		"after the gateway gave up":  {Settings{}, ago(time.Minute), time.Minute, rest.RequestBudget - time.Minute},
		"the function ends first":    {Settings{}, ago(0), 10 * time.Second, 10*time.Second - shutdownMargin},
		"the gateway's clock is off": {Settings{}, ago(-time.Hour), time.Minute, rest.RequestBudget},
		"no stamp":                   {Settings{}, 0, time.Minute, rest.RequestBudget},
		"a stamp in seconds":         {Settings{}, now.Unix(), time.Minute, rest.RequestBudget},
		"a saved event":              {Settings{IgnoreRequestTime: true}, ago(time.Hour), time.Minute, rest.RequestBudget},
	} {
		ctx, cancel := context.WithDeadline(context.Background(), now.Add(c.lambdaLeft))
		event := newEvent("GET", tables+"t")
		event.RequestContext.RequestTimeEpoch = c.stamp
		g := Gateway{settings: c.settings}
		if got := g.arrival(ctx, event, now).Deadline.Sub(now); got != c.want {
			t.Errorf("%s: %v is left, want %v", name, got, c.want)
		}
		cancel()
	}
}

func TestSettingsAreClosedUnlessAStandInIsNamed(t *testing.T) {
	from := func(env map[string]string) (Settings, error) {
		return SettingsFrom(func(name string) string { return env[name] })
	}
	const deployed = "arn:aws:secretsmanager:us-east-1:123456789012:secret:GatewaySecret-abc"
	for _, c := range []struct {
		secret string
		env    map[string]string
		want   Settings
	}{
		{deployed, map[string]string{}, Settings{SecretID: deployed}},
		{deployed, map[string]string{"AWS_SAM_LOCAL": "true"}, Settings{SecretID: deployed}},
		{deployed, map[string]string{"SERAC_GATEWAY_DECODES_PATH": "true"}, Settings{SecretID: deployed, DecodesPath: true}},
		{deployed, map[string]string{"SERAC_ALLOW_ANONYMOUS": "true"}, Settings{SecretID: deployed, AllowAnonymous: true}},
		{undeployedSecret, map[string]string{"AWS_SAM_LOCAL": "true"}, Settings{DecodesPath: true, AllowAnonymous: true, IgnoreRequestTime: true}},
		{undeployedSecret, map[string]string{"AWS_SAM_LOCAL": "true", "SERAC_GATEWAY_DECODES_PATH": "false"}, Settings{AllowAnonymous: true, IgnoreRequestTime: true}},
		{undeployedSecret, map[string]string{"AWS_SAM_LOCAL": "true", "SERAC_BEARER_TOKENS": "true"}, Settings{DecodesPath: true, BearerTokens: true, IgnoreRequestTime: true}},
	} {
		c.env[secretSetting] = c.secret
		if got, err := from(c.env); err != nil || got != c.want {
			t.Errorf("%v gave %+v, %v", c.env, got, err)
		}
	}
	for _, env := range []map[string]string{nil, {"AWS_SAM_LOCAL": "true"}, {secretSetting: undeployedSecret}} {
		if got, err := from(env); err == nil || !strings.Contains(err.Error(), secretSetting) {
			t.Errorf("%v gave %+v, %v", env, got, err)
		}
	}
	if _, err := from(map[string]string{"SERAC_ALLOW_ANONYMOUS": "no"}); err == nil || !strings.Contains(err.Error(), "SERAC_ALLOW_ANONYMOUS") {
		t.Errorf("a misspelt value gave %v", err)
	}
}
