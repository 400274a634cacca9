//go:build integration

package rest_test

import (
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/test/rig"
)

const catalogURIHeader = "X-Serac-Catalog-Uri"

func javaOf(c *rig.Client, version string) *rig.Client {
	return asking(c).With("X-Client-Version", "Apache Iceberg "+version+" (commit 4a43283)")
}

func TestARefreshEndpointGoesOnlyToClientsThatCanUseIt(t *testing.T) {
	const route, known = "v1/default/" + table + "/credentials", "https://lake.example.com/base/prod"
	s := newVendingScene(t)
	misled := s.admin.With("X-Forwarded-Host", "elsewhere.example.com")
	for version, picky := range map[string]bool{"1.7.1": true, "1.7.1-amzn-0": true, "1.8.1": true, "unspecified": false, "1.9.2": false, "1.17.0": false} {
		// The caller who names a URI comes first, so that anything kept of it would show.
		told := javaOf(misled, version).With(catalogURIHeader, known+"/").Get(table).Table().Config
		plain := javaOf(misled, version).Get(table).Table().Config
		wantTold, wantPlain := route, route
		if picky {
			wantTold, wantPlain = known+"/"+route, ""
		}
		if told[refreshRoute] != wantTold || plain[refreshRoute] != wantPlain || plain[keyID] == "" {
			t.Errorf("%s: got %q with a URI, and %q without", version, told[refreshRoute], plain[refreshRoute])
		}
	}
	for _, bad := range []string{"lake.example.com", "ftp://lake", "https://a:b@lake", "https://lake/?x", "https://"} {
		s.admin.With(catalogURIHeader, bad).Get("/v1/config").Fails(400, "BadRequestException", "Invalid "+catalogURIHeader)
	}
	s.stsDown = true
	if config := javaOf(s.admin, "1.7.1").CreateTable("db", "new", nil).Table().Config; config[refreshRoute] != "" {
		t.Errorf("without STS, got %v", config)
	}
}

func TestKeysOlderThanAMinuteAreNeitherGivenNorConfirmed(t *testing.T) {
	s := newVendingScene(t)
	c := javaOf(s.admin, "1.6.1")
	first := c.Get(table)
	holding := c.With("If-None-Match", first.Header["ETag"][0]) //nolint:staticcheck // its spelling on the wire
	holding.Get(table).Is(304)
	// STS counts from the real clock.
	s.later = time.Since(s.start) + 61*time.Second
	if holding.Get(table).Is(200).Table().Config[keyID] == first.Table().Config[keyID] {
		t.Error("the old keys came again")
	}
}

func TestOlderJavaIsToldToSendChecksums(t *testing.T) {
	s := newVendingScene(t)
	for version, want := range map[string]string{"1.6.1": "true", "1.9.2": "true", "unspecified": "true", "1.10.0": ""} {
		var got config
		if javaOf(s.admin, version).Get("/v1/config").Into(&got); got.Defaults["s3.checksum-enabled"] != want {
			t.Errorf("%s is told %v", version, got.Defaults)
		}
	}
}

func TestOnlyClickHouseIsToldAnEndpointThatEndsInASlash(t *testing.T) {
	s := newVendingScene(t)
	c := s.Instance(t, func(config *state.Config) { config.ClientProperties = map[string]string{"s3.endpoint": s.endpoint} })
	told := func(agent string) string {
		return asking(c).With("User-Agent", agent).Get(table).Table().Config["s3.endpoint"]
	}
	// ClickHouse comes first, so that anything kept of its reply would show.
	if clickHouse, other := told("ClickHouse/26.11.1.1"), told("PyIceberg/0.12.0"); other != s.endpoint || clickHouse != other+"/" {
		t.Errorf("ClickHouse is told %q, and another client %q", clickHouse, other)
	}
}

func TestPyIcebergWithSigV4GetsKeysInPlaceOfSignatures(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/etl"
	s := newVendingScene(t)
	s.admin.Post(rig.Catalog+"roles", rig.Object{"name": "etl", "members": []string{role}}).Is(204)
	s.admin.Grant("etl", "read", rig.On("db", "t")).Is(204)
	for _, c := range []struct {
		principal, agent string
		keys             bool
	}{{role, "PyIceberg/0.12.0", true}, {role, "Apache-HttpClient/5.4", false}, {rig.Administrator, "PyIceberg/0.12.0", false}} {
		config := s.admin.As(c.principal).With("User-Agent", c.agent).With(delegationHeader, "remote-signing").Get(table).Table().Config
		if (config[keyID] != "") != c.keys || (config["s3.signer"] == "") != c.keys {
			t.Errorf("%+v: got %v", c, config)
		}
	}
}
