//go:build integration

// Package crowd_test has many real writers commit to one table at the same moment, with their
// default settings. All must land, and DuckDB must then read each row once.
package crowd_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
	"github.com/serac-catalog/serac/test/stack"
)

func TestAHundredWritersAllLandOnServe(t *testing.T) {
	withEachClient(t, func(t *testing.T, c client) {
		server := serve.Start(t, nil, "--data", t.TempDir())
		createTable(t, server.URL, nil, 100, nil).burst(c, "burst", c.kinds)
	})
}

func TestThirtyTwoWritersAllLandOnTheDeployedTemplate(t *testing.T) {
	withEachClient(t, func(t *testing.T, c client) {
		deployed := deploy(t)
		createTable(t, deployed.URL, deployed.AWS.Env(), 32, nil).burst(c, "burst", c.kinds)
	})
}

func TestANamespaceHasAppendsRebasedAlsoAfterARestore(t *testing.T) {
	t.Parallel()
	deployed := deploy(t)
	table := createTable(t, deployed.URL, deployed.AWS.Env(), 12, rig.Object{"serac.commit.rebase-appends": "true"})
	appendAtOnce := func(c client, label string) {
		before := table.rebased()
		table.burst(c, label, []string{"append"})
		if table.rebased() == before {
			t.Errorf("no append %s the restore was rebased", label)
		}
	}

	appendAtOnce(java, "before")
	moveToRestoredBackup(t, deployed)
	appendAtOnce(pyIceberg, "after")
}

// moveToRestoredBackup backs the catalog up, restores it to a new DynamoDB table, and has the stack use that.
func moveToRestoredBackup(t *testing.T, deployed *stack.Stack) {
	serac := func(args ...string) string {
		out, err := serve.Run(t, deployed.AWS.Env(), args...)
		if err != nil {
			t.Fatalf("serac %s: %v\n%s", args[0], err, out)
		}
		return out
	}
	backup, restored := filepath.Join(t.TempDir(), "backup"), ministack.FreshName()
	serac("backup", backup, "--dynamodb-table", deployed.Outputs["DynamoDBTableName"])
	printed := serac("restore", backup, "--dynamodb-table", restored, "--yes")
	parameters := map[string]string{}
	for _, match := range regexp.MustCompile(`(Existing\w+)=(\S+)`).FindAllStringSubmatch(printed, -1) {
		parameters[match[1]] = match[2]
	}
	deployed.Update(parameters)
	if used := deployed.Outputs["DynamoDBTableName"]; used != restored {
		t.Fatalf("the stack uses the table %s, want %s", used, restored)
	}
}

// withEachClient runs a test for each client, all at the same time, since writers mostly wait.
func withEachClient(t *testing.T, run func(*testing.T, client)) {
	t.Parallel()
	for _, c := range []client{pyIceberg, java} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			run(t, c)
		})
	}
}

// deploy stops the test unless clients are told where MiniStack is, since they would turn to the real S3.
func deploy(t *testing.T) *stack.Stack {
	deployed := stack.Deploy(t, nil)
	reply, err := http.Get(deployed.URL + "/v1/config")
	rig.Must(t, err)
	defer reply.Body.Close()
	var config struct{ Defaults, Overrides map[string]string }
	rig.Must(t, json.NewDecoder(reply.Body).Decode(&config))
	told := func(name string) string { return cmp.Or(config.Overrides[name], config.Defaults[name]) }
	if told("s3.endpoint") != deployed.AWS.URL || told("s3.region") == "" {
		t.Fatalf("clients are told %v, want a region and the endpoint %s", config, deployed.AWS.URL)
	}
	return deployed
}
