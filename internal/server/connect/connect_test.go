package connect_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/server/connect"
)

// test/engines runs the settings on real engines. These tests cover what those never meet.

func text(t *testing.T, engine string, target connect.Target) string {
	t.Helper()
	settings, err := connect.For(engine, target)
	if err != nil {
		t.Fatal(err)
	}
	return settings.Text
}

func TestTextIsQuotedForEachLanguage(t *testing.T) {
	target := connect.Target{URI: "http://catalog/", Warehouse: ` o'"\é😀`}
	const asProperty = `warehouse=\u0020o'"\\\u00e9\ud83d\ude00` + "\n"
	for engine, want := range map[string]string{
		"pyiceberg":  `uri="http://catalog", warehouse=" o'\"\\é😀")`,
		"duckdb":     `ATTACH ' o''"\é😀' AS`,
		"flink":      `'warehouse' = ' o''"\é😀',`,
		"polars":     `warehouse=" o'\"\\é😀")`,
		"daft":       `warehouse=" o'\"\\é😀")`,
		"dlt":        `"warehouse": " o'\"\\é😀",`,
		"clickhouse": `warehouse = ' o''"\\é😀',`,
		"spark":      asProperty,
		"trino":      asProperty,
		"java":       asProperty,
	} {
		if got := text(t, engine, target); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", engine, want, got)
		}
	}
}

func TestDltWritesInsideTheWarehouseWhateverItsLocation(t *testing.T) {
	storage := connect.StorageOf("s3://b/a \"lake\"\n/", map[string]string{"s3.endpoint": `http://s3"`})
	const want = `(bucket_url="s3://b/a \"lake\"\n/", credentials={"endpoint_url": "http://s3\""})`
	if got := text(t, "dlt", connect.Target{URI: "http://catalog", Storage: storage}); !strings.Contains(got, want) {
		t.Errorf("it lacks %s:\n%s", want, got)
	}
}

func TestClickHouseIsGivenNoStatementForACatalogThatItCannotSignFor(t *testing.T) {
	got := text(t, "clickhouse", connect.Target{URI: "http://catalog", Auth: connect.SigV4, Region: "eu-west-1"})
	if !strings.HasPrefix(got, "-- ClickHouse cannot sign") || strings.Count(got, "\n") != 1 {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	for _, c := range []struct {
		engine string
		target connect.Target
		want   string
	}{
		{"hive", connect.Target{URI: "http://catalog"}, "choose one of pyiceberg, spark"},
		{"spark", connect.Target{}, "URI is missing"},
		{"spark", connect.Target{URI: "http://catalog", Auth: "basic"}, "not a way to authenticate"},
		{"spark", connect.Target{URI: "http://catalog", Auth: connect.SigV4}, "needs the catalog's region"},
		{"spark", connect.Target{URI: "http://catalog", Warehouse: "a\nb=c"}, "cannot be written"},
		{"spark", connect.Target{URI: "http://catalog/${env:HOME}"}, "cannot be written"},
		{"trino", connect.Target{URI: "http://catalog", Storage: connect.Storage{Endpoint: "\xff"}}, "cannot be written"},
	} {
		if _, err := connect.For(c.engine, c.target); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %+v: got %v, want %q", c.engine, c.target, err, c.want)
		}
	}
}

func TestANoteExplainsEachPlaceholderAndVariable(t *testing.T) {
	blanks := regexp.MustCompile(`\{[A-Z_]+\}|SERAC_[A-Z]+`)
	for _, engine := range connect.Engines() {
		for _, auth := range []connect.Auth{connect.None, connect.Credential, connect.Token, connect.SigV4} {
			for _, storage := range []connect.Storage{{}, {Local: true}, {Vended: true}} {
				settings, err := connect.For(engine, connect.Target{URI: "http://catalog", Auth: auth, Region: "eu-west-1", Storage: storage})
				if err != nil {
					t.Fatal(err)
				}
				found := blanks.FindAllString(settings.Text, -1)
				if hasSecret := auth == connect.Credential || auth == connect.Token; hasSecret && engine != "dbt" && found == nil {
					t.Errorf("%s has no place for a %s", engine, auth)
				}
				for _, blank := range found {
					if !strings.Contains(strings.Join(settings.Notes, "\n"), blank) {
						t.Errorf("%s with %s and %+v has no note on %s", engine, auth, storage, blank)
					}
				}
			}
		}
	}
}

func TestTrinoSignsForTheCatalogsRegionAndFindsTheBucketInAnother(t *testing.T) {
	for bucketRegion, want := range map[string]bool{"us-east-1": false, "eu-west-1": true} {
		settings, err := connect.For("trino", connect.Target{URI: "URL", Auth: connect.SigV4, Region: "us-east-1", Storage: connect.Storage{Region: bucketRegion}})
		if err != nil || !strings.Contains(settings.Text, "s3.region=us-east-1\n") || strings.Contains(settings.Text, "s3.cross-region-access=true\n") != want {
			t.Errorf("for a bucket in %s, got %v:\n%s", bucketRegion, err, settings.Text)
		}
	}
}
