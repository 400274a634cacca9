package connect

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// restCatalog returns the properties of Iceberg's Java RESTCatalog, which Spark and Flink
// pass on. credential and token are how the engine spells a reference to each.
func restCatalog(t Target, credential, token string) (p properties) {
	p.set("uri", t.URI)
	p.set("warehouse", t.Warehouse)
	if !t.Storage.Local {
		p.set("io-impl", "org.apache.iceberg.aws.s3.S3FileIO")
	}
	switch t.Auth {
	case Credential:
		p.set("rest.auth.type", "oauth2")
		p.set("oauth2-server-uri", t.tokenURL())
		p.set("credential", credential)
	case Token:
		p.set("rest.auth.type", "oauth2")
		p.set("oauth2-server-uri", t.tokenURL())
		p.set("token", token)
		// The catalog renews only its own tokens, and this may be an identity provider's.
		p.set("token-refresh-enabled", "false")
	case SigV4:
		// Newer releases prefer rest.auth.type=sigv4, which older ones ignore.
		p.set("rest.sigv4-enabled", "true")
		p.set("rest.signing-name", "execute-api")
		p.set("rest.signing-region", t.Region)
		if t.Storage.Vended {
			// Iceberg 1.7 and 1.8 renew keys with a client of their own, which knows none of the above.
			p.set("header.X-Serac-Catalog-Uri", t.URI)
			p.set("client.credentials-provider.rest.sigv4-enabled", "true")
			p.set("client.credentials-provider.rest.signing-region", t.Region)
		}
	}
	return p
}

// classPathNote adds the AWS SDK to jars where it is needed.
func (t Target) classPathNote(jars string) string {
	if !t.Storage.Local || t.Auth == SigV4 {
		jars += " and iceberg-aws-bundle"
	}
	return "The class path needs " + jars + "."
}

func java(t Target) (string, []string) {
	notes := []string{`Load these properties and pass them to RESTCatalog's initialize("serac", properties).`, t.classPathNote("iceberg-core"), t.filesNote()}
	if t.Storage.Local {
		notes = append(notes, "Java reads local files with Hadoop: add hadoop-client-api and hadoop-client-runtime, and call setConf(new Configuration()) first.")
	}
	return restCatalog(t, "{ID}:{SECRET}", "{TOKEN}").file(""), append(notes, t.placeholderNotes()...)
}

func spark(t Target) (string, []string) {
	session := properties{
		{"spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"},
		{"spark.sql.catalog.serac", "org.apache.iceberg.spark.SparkCatalog"},
	}
	p := append(properties{{"type", "rest"}}, restCatalog(t, "${env:"+credentialVariable+"}", "${env:"+tokenVariable+"}")...)
	// Otherwise PURGE deletes the files at once, and the table cannot be restored.
	p.set("rest-catalog-purge", "true")
	// Otherwise Spark goes on reading a table as it was before another engine's commit.
	p.set("cache-enabled", "false")

	notes := append([]string{
		"Add these to spark-defaults.conf, or give their file with --properties-file.",
		t.classPathNote("iceberg-spark-runtime"), t.filesNote(),
	}, t.variableNotes()...)
	if t.Auth == Credential || t.Auth == Token {
		notes = append(notes, "Spark 3 reads no variable here: put the secret itself in the place of ${env:…}.")
	}
	return session.file("") + p.file("spark.sql.catalog.serac."), notes
}

func flink(t Target) (string, []string) {
	var options []string
	for _, p := range append(properties{{"type", "iceberg"}, {"catalog-type", "rest"}}, restCatalog(t, "{ID}:{SECRET}", "{TOKEN}")...) {
		options = append(options, "  "+sqlString(p.name)+" = "+sqlString(p.value))
	}
	return "CREATE CATALOG serac WITH (\n" + strings.Join(options, ",\n") + "\n);\n", append([]string{
		"Run this in Flink SQL. A streaming insert commits at each checkpoint, so set execution.checkpointing.interval.",
		t.classPathNote("hadoop-client-api, hadoop-client-runtime, iceberg-flink-runtime"), t.filesNote(),
	}, t.placeholderNotes()...)
}

// properties keep their order, which is the one to read them in.
type properties []property

type property struct{ name, value string }

// set leaves out a property that has no value.
func (p *properties) set(name, value string) {
	if value != "" {
		*p = append(*p, property{name, value})
	}
}

// file returns them as java.util.Properties reads them, in whichever encoding.
func (p properties) file(prefix string) string {
	var text strings.Builder
	for _, each := range p {
		text.WriteString(prefix + each.name + "=")
		for i, unit := range utf16.Encode([]rune(each.value)) {
			switch {
			case unit == '\\':
				text.WriteString(`\\`)
			case unit > unicode.MaxASCII, unit == ' ' && i == 0:
				fmt.Fprintf(&text, `\u%04x`, unit)
			default:
				text.WriteByte(byte(unit))
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}
