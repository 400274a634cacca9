//go:build engines

package engines_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
)

// The engines' own keys are of no use here. dlt is missing because it always needs some that are.
func TestWritersNeedOnlyACredential(t *testing.T) {
	c := guarded(t)
	for _, w := range []writer{clickHouseWriter, polarsWriter, daftWriter} {
		t.Run(w.engine, func(t *testing.T) {
			credential, name := c.enrol(t, w.engine), w.engine+".t"
			login := "SERAC_CREDENTIAL=" + credential
			settings := strings.ReplaceAll(printed(t, w.engine, c.CheckedURL, login), "{ID}:{SECRET}", credential)
			s := w.table(w.start(t, settings, append(sharedAWS(t).Env(), login)...), name)
			if w.engine == "clickhouse" {
				// When this stops failing, the note that `serac connect clickhouse` prints can go.
				s.shell.refuses(t, strings.ReplaceAll(s.create, "{table}", name), "not supported for new tables yet")
				polars := polarsWriter.start(t, printed(t, "polars", c.CheckedURL, login), append(sharedAWS(t).Env(), login)...)
				polarsWriter.table(polars, name).do(t, pyCreate)
			} else {
				s.do(t, s.create)
			}
			s.add(t, 0, 1, 8)
			s.change(t, 0, 1)
			equal(t, s.want(), s.do(t, s.scan))
			c.storage.wantIssuedKeysOnly(t)
		})
	}
}

// The token has no grant in the default warehouse, so that an engine which ends up there fails.
func TestWritersUseANamedWarehouseInAFolderWithAToken(t *testing.T) {
	server := serve.Start(t, nil, "--auth", "--data", t.TempDir())
	admin := server.Administrator(t)
	admin.Post(rig.Catalog+"warehouses", rig.Object{"name": "second", "location": "file://" + t.TempDir()}).Is(http.StatusNoContent)
	admin.Post(rig.Catalog+"roles", rig.Object{"name": "engines"}).Is(http.StatusNoContent)
	admin.Post("/management/v1/second/grants", rig.Object{"role": "engines", "privilege": "create", "on": rig.On()}).Is(http.StatusNoContent)
	token := tokenOf(t, server, "engine:"+admin.CreatePrincipal("engine", "engines"))
	for _, w := range []writer{clickHouseWriter, polarsWriter, daftWriter, dltWriter} {
		admin.Post("/v1/second/namespaces", rig.Object{"namespace": []string{"by_" + w.engine}}).Is(http.StatusOK)
		t.Run(w.engine, func(t *testing.T) {
			t.Parallel()
			settings := printed(t, w.engine, server.CheckedURL, "SERAC_TOKEN="+token, "SERAC_WAREHOUSE_NAME=second")
			s := w.table(w.start(t, strings.ReplaceAll(settings, "{TOKEN}", token), "SERAC_TOKEN="+token), "by_"+w.engine+".t")
			s.do(t, s.create)
			s.add(t, 0, 8)
			equal(t, s.want(), s.do(t, s.scan))
		})
	}
}
