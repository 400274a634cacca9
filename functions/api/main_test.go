package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"

	"github.com/serac-catalog/serac/internal/server/lambda"
	"github.com/serac-catalog/serac/internal/server/wiring/env"
)

func TestHeavyLibrariesStayOutOfTheFunction(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "aws-lambda-go") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for _, module := range []string{"github.com/apache/iceberg-go", "go.etcd.io/bbolt", "github.com/spf13/cobra", "github.com/prometheus/", "github.com/serac-catalog/serac/internal/server/console"} {
		if strings.Contains(string(out), module) {
			t.Errorf("every cold start would pay for %s; `go mod why -m %[1]s` shows what imports it", module)
		}
	}
}

// configure points the SDK at a server that fails the test if it is called.
func configure(t *testing.T) aws.Config {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("AWS was called: %s %s", r.Method, r.URL)
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"SERAC_OPERATION": "loadTable", "SERAC_DYNAMODB_TABLE": "catalog", "SERAC_WAREHOUSE": "s3://bucket/warehouse",
		"SERAC_ALLOW_ANONYMOUS": "", "AWS_SAM_LOCAL": "", "SERAC_BEARER_TOKENS": "true",
		"SERAC_ADMINISTRATORS": "client:a, group:b", "SERAC_TOKEN_LIFETIME": "60m", "SERAC_OIDC_AUDIENCE": "",
		"SERAC_STORAGE_ROLE": "arn:aws:iam::123456789012:role/storage", "SERAC_CREDENTIAL_LIFETIME": "15m",
		"SERAC_ALLOW_ROOT": "s3://lake/raw,s3://other", "SERAC_GATEWAY_SECRET_ID": "arn:aws:secretsmanager:us-east-1:123456789012:secret:s",
		"AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
		"AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	cloud, err := awsconfig.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return cloud
}

func TestStartingAndRefusingAStrangerCallNoService(t *testing.T) {
	cloud := configure(t)
	t.Setenv("AWS_SAM_LOCAL", "true") // It changes nothing for a deployed function.
	t.Setenv("SERAC_BEARER_TOKENS", "false")
	door, err := env.API(cloud, slog.New(slog.DiscardHandler), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := door.Handle(t.Context(), events.APIGatewayProxyRequest{HTTPMethod: "GET", Path: "/v1/default/namespaces/n/tables/t"})
	if err != nil || !strings.Contains(reply.Body, lambda.NotFromGateway) {
		t.Errorf("an event without the secret got %d %s, %v", reply.StatusCode, reply.Body, err)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for _, c := range [][2]string{
		{"SERAC_OPERATION", ""}, {"SERAC_OPERATION", "loadTabel"}, {"SERAC_DYNAMODB_TABLE", ""},
		{"SERAC_WAREHOUSE", "bucket"}, {"SERAC_WAREHOUSE", "file:///warehouse"}, {"SERAC_ALLOW_ANONYMOUS", "perhaps"},
		{"SERAC_ALLOW_ROOT", "s3://lake/raw,file:///lake"}, {"SERAC_ALLOW_ROOT", "s3://lake/raw,"},
		{"SERAC_ADMINISTRATORS", "anonymous"}, {"SERAC_ADMINISTRATORS", "client:a,"}, {"SERAC_ALLOW_ANONYMOUS", "true"},
		{"SERAC_BEARER_TOKENS", "perhaps"}, {"SERAC_TOKEN_LIFETIME", "60"}, {"SERAC_TOKEN_LIFETIME", "25h"},
		{"SERAC_OIDC_AUDIENCE", "serac"}, {"SERAC_STORAGE_ROLE", "storage"}, {"SERAC_CREDENTIAL_LIFETIME", "1m"},
		{"SERAC_GATEWAY_SECRET_ID", ""},
	} {
		cloud := configure(t)
		t.Setenv(c[0], c[1])
		if _, err := env.API(cloud, slog.New(slog.DiscardHandler), time.Now); err == nil || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("%s=%s gave %v", c[0], c[1], err)
		}
	}
}
