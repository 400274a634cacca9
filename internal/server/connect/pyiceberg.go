package connect

import "fmt"

// Go's %q makes a string literal that Python reads alike.
func pyIceberg(t Target) (string, []string) {
	const fromEnvironment = "import os\n\n"
	var imports, login, arguments string
	if t.Warehouse != "" {
		arguments = fmt.Sprintf(", warehouse=%q", t.Warehouse)
	}
	extras := "pyarrow,pyiceberg-core"
	switch t.Auth {
	case Credential:
		imports, arguments = fromEnvironment, arguments+", **login"
		login = fmt.Sprintf(`login = {"credential": os.environ[%q], "oauth2-server-uri": %q}`+"\n", credentialVariable, t.tokenURL())
	case Token:
		imports, arguments = fromEnvironment, arguments+fmt.Sprintf(", token=os.environ[%q]", tokenVariable)
	case SigV4:
		extras, arguments = extras+",rest-sigv4", arguments+", **signing"
		login = fmt.Sprintf(`signing = {"rest.sigv4-enabled": "true", "rest.signing-name": "execute-api", "rest.signing-region": %q}`+"\n", t.Region)
	}
	text := fmt.Sprintf(`%sfrom pyiceberg.catalog import load_catalog

%scatalog = load_catalog("serac", type="rest", uri=%q%s)
`, imports, login, t.URI, arguments)
	return text, append([]string{`Install it with pip install "pyiceberg[` + extras + `]".`, t.filesNote()}, t.variableNotes()...)
}
