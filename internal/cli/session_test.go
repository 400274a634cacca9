package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
)

func TestASuggestedCommandReachesTheSameCatalogAndHoldsNoSecret(t *testing.T) {
	_, admin := guarded(t)
	admin.does("warehouse create other file://" + t.TempDir())
	c, orders := admin.rest(), "/v1/other/"+rig.TablePath("sales", "orders")
	c.Post("/v1/other/namespaces", rig.Object{"namespace": []string{"sales"}}).Is(200)
	c.Post("/v1/other/namespaces/sales/tables", rig.Object{"name": "orders", "schema": rig.Schema}).Is(200)
	c.Post(orders, rig.Updates(rig.SetProperty("k", "v"))).Is(200)

	// The shell's own settings name another catalog, which a suggestion without --uri would reach.
	decoy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the wrong catalog got %s %s", r.Method, r.URL)
	}))
	defer decoy.Close()
	shell := user{t, decoy.URL, admin.credential}

	where := " --allow-http=true --uri " + admin.uri + " --warehouse-name other"
	_, secret, _ := strings.Cut(admin.credential, ":")
	for _, step := range []struct{ command, agree string }{{"rollback sales.orders --to 1", " --yes"}, {"drop sales.orders", ""}} {
		output := shell.does(step.command + " --yes --credential " + admin.credential + where)
		_, undo, _ := strings.Cut(output, ": serac ")
		if !strings.HasSuffix(strings.TrimSpace(undo), where) || strings.Contains(output, secret) {
			t.Fatalf("%s suggests %q, want %q at its end and no credential", step.command, undo, where)
		}
		isWhole := func() bool { return strings.Contains(string(c.Get(orders).Body), `"k":"v"`) }
		if isWhole() {
			t.Fatalf("%s changed nothing", step.command)
		}
		shell.does(undo + step.agree)
		if !isWhole() {
			t.Errorf("%q did not undo %s", undo, step.command)
		}
	}
}
