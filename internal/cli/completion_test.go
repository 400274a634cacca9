package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
)

// offers checks what Tab offers at the end of a command line.
func (u user) offers(line, want string) {
	u.t.Helper()
	output, err := serve.Run(u.t, u.env(), append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)
	offered, _, _ := strings.Cut("\n"+output, "\n:")
	if got := strings.Join(strings.Fields(offered), " "); err != nil || got != want {
		u.t.Errorf("%q: %v, %q; want %q", line, err, output, want)
	}
}

func TestTabOffersTheCatalogsNames(t *testing.T) {
	_, admin := guarded(t)
	c := admin.rest()
	c.CreateNamespace("sales").Is(200)
	c.Post("namespaces", rig.Object{"namespace": []string{"sales", "eu"}}).Is(200)
	c.CreateTable("sales", "orders", nil).Is(200)
	c.CreateTable("sales", "v1.2 $x", nil).Is(200)
	c.CreateView("sales", "recent").Is(200)
	c.PutFunction("sales", "tax", rig.Function("x")).Is(200)
	admin.does("role create readers")
	const awkward = "sales.v1%2E2%20%24x"
	for line, want := range map[string]string{
		"rollback ": "sales.", "rollback sales.": "sales.eu. sales.orders " + awkward, "rollback sales.o": "sales.orders", "rollback sales.orders ": "",
		"grant w": "write", "grant read v": "view", "grant read view sales.r": "sales.recent", "revoke function sales.t": "sales.tax",
		"audit namespace sales.": "sales.eu", "audit warehouse ": "default", "revoke --from r": "readers", "principal rotate ": "admin",
		"maintain --job e": "expire", "whoami --warehouse-name ": "default", "rollback absent.": "",
	} {
		admin.offers(line, want)
	}
	admin.does("maintain --status " + awkward)
}

func TestTabGivesUpOnASilentCatalog(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	user{t, silent.URL, ""}.offers("role show ", "")
}
