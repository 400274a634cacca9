package connect

func trino(t Target) (string, []string) {
	const rest = "iceberg.rest-catalog."
	p := properties{{"connector.name", "iceberg"}, {"iceberg.catalog.type", "rest"}, {rest + "uri", t.URI}}
	p.set(rest+"warehouse", t.Warehouse)
	p.set(rest+"nested-namespace-enabled", "true")
	notes := append([]string{"Save this as etc/catalog/serac.properties.", t.filesNote()}, t.variableNotes()...)
	switch t.Auth {
	case Credential:
		p.set(rest+"security", "OAUTH2")
		p.set(rest+"oauth2.server-uri", t.tokenURL())
		p.set(rest+"oauth2.credential", "${ENV:"+credentialVariable+"}")
	case Token:
		p.set(rest+"security", "OAUTH2")
		p.set(rest+"oauth2.token", "${ENV:"+tokenVariable+"}")
		p.set(rest+"oauth2.token-refresh-enabled", "false")
	case SigV4:
		p.set(rest+"sigv4-enabled", "true")
		p.set(rest+"signing-name", "execute-api")
		p.set("s3.iam-role", "{ROLE_ARN}")
		notes = append(notes,
			"Replace {ROLE_ARN} with the role to sign as, or set s3.aws-access-key and s3.aws-secret-key instead.",
			"This is for Trino 476. Later releases spell sigv4-enabled=true as security=SIGV4.")
		// Trino signs for the region of its S3 settings.
		if t.Storage.Region != "" && t.Storage.Region != t.Region {
			p.set("s3.cross-region-access", "true")
		}
		t.Storage.Region = t.Region
	}
	if t.Storage.Local {
		p.set("fs.native-local.enabled", "true")
		p.set("local.location", "/")
		return p.file(""), append(notes, "local.location lets this catalog of Trino's reach every file that Trino's process can.")
	}
	if t.Storage.Vended {
		p.set(rest+"vended-credentials-enabled", "true")
	}
	p.set("fs.native-s3.enabled", "true")
	p.set("s3.region", t.Storage.Region)
	p.set("s3.endpoint", t.Storage.Endpoint)
	if t.Storage.PathStyle {
		p.set("s3.path-style-access", "true")
	}
	return p.file(""), notes
}

// dbt never meets the catalog itself, so its profile is the same for every target.
func dbt(Target) (string, []string) {
	return `serac:
  target: trino
  outputs:
    trino:
      type: trino
      host: 127.0.0.1
      port: 8080
      user: dbt
      database: serac
      schema: dbt
`, []string{
			"dbt cannot reach an Iceberg catalog by itself. With dbt-trino it goes through Trino, which needs its own settings first.",
			"Add this to profiles.yml, with your Trino's host and port. database is the name of Trino's catalog.",
		}
}
