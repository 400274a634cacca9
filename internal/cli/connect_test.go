package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/server/connect"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
)

// test/engines runs what connect prints on real engines.

func TestConnectListsEnginesWithoutACatalog(t *testing.T) {
	env := []string{"SERAC_URI=not a URL"}
	if got, want := serve.Connect(t, env), strings.Join(connect.Engines(), "\n")+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	refuses(t, "choose one of pyiceberg, spark", env, "connect", "hive")
}

func TestConnectFindsOutHowTheCatalogAuthenticates(t *testing.T) {
	lake := t.TempDir()
	open, guarded := serve.Start(t, nil, "--data", t.TempDir()), serve.Start(t, nil, "--auth", "--data", t.TempDir(), "--warehouse", lake)
	credential := guarded.Credential(t, "reader", "read", rig.On())
	_, secret, _ := strings.Cut(credential, ":")
	env := []string{"SERAC_CREDENTIAL=" + credential}

	for _, engine := range connect.Engines() {
		output, err := serve.Run(t, env, "connect", engine, "--json", "--uri", guarded.URL)
		var got connect.Settings
		if err != nil || json.Unmarshal([]byte(output), &got) != nil || strings.Contains(output, secret) {
			t.Fatalf("%s: %v\n%s", engine, err, output)
		}
		want, err := connect.For(engine, connect.Target{URI: guarded.URL, Auth: connect.Credential, Storage: connect.Storage{Location: "file://" + lake, Local: true}})
		if err != nil || got.Text != want.Text || len(got.Notes) == 0 {
			t.Errorf("got %+v, want %+v (%v)", got, want, err)
		}
	}
	if got, want := serve.Connect(t, env, "Java", "--uri", open.URL), "uri="+open.URL+"\n"; got != want {
		t.Errorf("with a credential that the catalog does not need, got %q, want %q", got, want)
	}

	refuses(t, "SERAC_CREDENTIAL", nil, "connect", "spark", "--uri", guarded.URL)
	refuses(t, "nowhere", nil, "connect", "spark", "--uri", open.URL, "--warehouse-name", "nowhere")
	rig.Must(t, open.Stop())
	refuses(t, strings.TrimPrefix(open.URL, "http://"), nil, "connect", "spark", "--uri", open.URL)
}
