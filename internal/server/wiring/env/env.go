// Package env reads the Lambda functions' settings from the environment that template.yaml gives
// them, and builds their catalog and front door.
//
// It may import what package wiring may.
package env

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	runtime "github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/lambda"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/server/vending"
	"github.com/serac-catalog/serac/internal/server/wiring"
	durations "github.com/serac-catalog/serac/internal/text/duration"
)

// Start is a function's main. It hands Lambda the handler that build returns, or logs why
// there is none and exits.
func Start(build func(aws.Config, *slog.Logger) (any, error)) {
	log := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	slog.SetDefault(log)
	check := func(err error) {
		if err != nil {
			log.Error("cannot start", "error", err)
			os.Exit(1)
		}
	}
	cloud, err := awsconfig.Load(context.Background())
	check(err)
	handler, err := build(cloud, log)
	check(err)
	runtime.Start(handler)
}

// API returns an API function, with now as its catalog's clock. more can add to the settings
// of its routes. It calls no AWS service, which would add to every cold start.
func API(cloud aws.Config, log *slog.Logger, now func() time.Time, more ...func(*rest.Config)) (*lambda.Gateway, error) {
	config, configErr := configure(cloud, log, now)
	settings, settingsErr := lambda.SettingsFrom(os.Getenv)
	metrics, metricsErr := lambda.Metrics(os.Getenv("SERAC_STACK"), os.Getenv("SERAC_METRICS"))
	administrators, administratorsErr := list("SERAC_ADMINISTRATORS", access.ParseSubject)
	tokens, tokensErr := tokenSettings(settings)
	if err := cmp.Or(Require("SERAC_OPERATION"), configErr, settingsErr, metricsErr, administratorsErr, tokensErr); err != nil {
		return nil, err
	}
	// That is allowed only behind a stand-in, which knows no other caller.
	if settings.AllowAnonymous {
		administrators = slices.Insert(administrators, 0, lambda.Anonymous)
	}
	config.Administrators, config.Tokens = administrators, tokens
	routes, err := config.Assemble()
	if err != nil {
		return nil, fmt.Errorf("SERAC_TOKEN_LIFETIME, SERAC_OIDC_ISSUER or SERAC_OIDC_AUDIENCE: %w", err)
	}
	routes.Operation, routes.Annotate = os.Getenv("SERAC_OPERATION"), metrics
	if lambda.UnderSAMLocal(os.Getenv) {
		routes.Runner = api.RunnerElsewhere
	}
	// Java's report of each commit and scan would cost a request and one of the account's executions, only to be logged.
	routes.ClientDefaults = map[string]string{"rest-metrics-reporting-enabled": "false"}
	for _, add := range more {
		add(&routes)
	}
	handler, err := rest.New(routes)
	if err != nil {
		return nil, fmt.Errorf("SERAC_OPERATION: %w", err)
	}
	return lambda.New(handler, settings, gatewaySecret(cloud, settings), log), nil
}

// Catalog returns the same catalog for a function that serves no requests.
func Catalog(cloud aws.Config, log *slog.Logger, administrators ...string) (*catalog.Catalog, error) {
	config, err := configure(cloud, log, time.Now)
	if err != nil {
		return nil, err
	}
	config.Administrators = administrators
	routes, err := config.Assemble()
	return routes.Catalog, err
}

func configure(cloud aws.Config, log *slog.Logger, now func() time.Time) (config wiring.Settings, _ error) {
	warehouse, warehouseErr := Parse("SERAC_WAREHOUSE", s3Location)
	roots, rootsErr := list("SERAC_ALLOW_ROOT", s3Location)
	restorable, restorableErr := retentionIn("SERAC_DROP_RETENTION_DAYS")
	retention, retentionErr := retentionIn("SERAC_JOURNAL_RETENTION_DAYS")
	life, lifeErr := duration("SERAC_CREDENTIAL_LIFETIME")
	if err := cmp.Or(Require("SERAC_DYNAMODB_TABLE"), warehouseErr, rootsErr, restorableErr, retentionErr, lifeErr); err != nil {
		return config, err
	}
	config.Config = state.Config{Warehouse: warehouse, Roots: roots, JournalRetention: retention, DropRetention: restorable, Log: log, Now: now}
	table := config.UseDynamoDB(dynamodb.NewFromConfig(cloud), os.Getenv("SERAC_DYNAMODB_TABLE"))
	config.GetTogether = table.GetTogether
	options := vending.Options{StorageRole: os.Getenv("SERAC_STORAGE_ROLE"), Lifetime: life, ClientEndpoint: os.Getenv("SERAC_CLIENT_S3_ENDPOINT")}
	if err := config.UseS3(cloud, options); err != nil {
		return config, fmt.Errorf("SERAC_STORAGE_ROLE, SERAC_CREDENTIAL_LIFETIME or SERAC_CLIENT_S3_ENDPOINT: %w", err)
	}
	return config, nil
}

func tokenSettings(settings lambda.Settings) (*identity.Config, error) {
	if !settings.BearerTokens {
		return nil, nil
	}
	life, err := duration("SERAC_TOKEN_LIFETIME")
	return &identity.Config{TokenLife: life, OIDC: identity.OIDC{
		Issuer: os.Getenv("SERAC_OIDC_ISSUER"), Audience: os.Getenv("SERAC_OIDC_AUDIENCE"), GroupsClaim: os.Getenv("SERAC_OIDC_GROUPS_CLAIM"),
	}}, err
}

// gatewaySecret returns nil behind a stand-in, whose settings name no secret.
func gatewaySecret(cloud aws.Config, settings lambda.Settings) *lambda.Secret {
	if settings.SecretID == "" {
		return nil
	}
	return lambda.NewSecret(func(ctx context.Context) (string, error) {
		out, err := secretsmanager.NewFromConfig(cloud).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &settings.SecretID})
		if err != nil {
			return "", err
		}
		return aws.ToString(out.SecretString), nil
	})
}

// Require fails unless each of the variables is set.
func Require(names ...string) error {
	for _, name := range names {
		if os.Getenv(name) == "" {
			return fmt.Errorf("%s is not set", name)
		}
	}
	return nil
}

// Parse reads a variable that must be set.
func Parse[T any](name string, parse func(string) (T, error)) (T, error) {
	value, err := parse(os.Getenv(name))
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return value, cmp.Or(Require(name), err)
}

func s3Location(text string) (objects.Location, error) {
	location, err := objects.Parse(text)
	if err == nil && location.Scheme != objects.SchemeS3 {
		err = fmt.Errorf("a function cannot reach %s: it needs s3://bucket/prefix", location)
	}
	return location, err
}

// list reads a variable whose values are separated by commas.
func list[T any](name string, parse func(string) (T, error)) (values []T, _ error) {
	if os.Getenv(name) == "" {
		return nil, nil
	}
	for text := range strings.SplitSeq(os.Getenv(name), ",") {
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values = append(values, value)
	}
	return values, nil
}

// retentionIn returns 0, which is the default, for an empty variable.
func retentionIn(variable string) (time.Duration, error) {
	days := os.Getenv(variable)
	if days == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(days, 10, 16)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("%s is %q: use a number of days from 1 to 65535", variable, days)
	}
	return time.Duration(n) * 24 * time.Hour, nil
}

// duration returns 0, which is the default, for a variable that is not set.
func duration(name string) (time.Duration, error) {
	text := os.Getenv(name)
	if text == "" {
		return 0, nil
	}
	d, err := durations.Parse(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%s is %q: use a duration such as 30m", name, text)
	}
	return d, nil
}
