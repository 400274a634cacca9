// Package demo fills an empty catalog with the tables of an invented glacier observatory.
// It is an ordinary client: it writes Parquet with iceberg-go and commits through the public
// API, as principals that hold real credentials and only the grants that they need.
// It may import only the ground.
package demo

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
)

const day = 24 * time.Hour

// The namespaces. Each table's file says what happens to it.
var (
	weather  = []string{"weather"}
	live     = []string{"weather", "live"}
	glaciers = []string{"glaciers"}
	reports  = []string{"reports"}
)

// Observatory is a filled catalog, and the principals that write to it.
type Observatory struct {
	ingest, quality, survey, reporting *client.Client
	// today is the last midnight in UTC, at which the back-dated history ends.
	today time.Time
	// batches counts those in the telemetry.
	batches int
}

// Fill fills a catalog whose warehouse is a folder. admin reaches it as an administrator,
// and tokenURI is an address at which it takes its principals' credentials.
func Fill(ctx context.Context, admin *client.Client, tokenURI string) (*Observatory, error) {
	o := &Observatory{today: time.Now().UTC().Truncate(day)}
	if err := createNamespaces(ctx, admin); err != nil {
		return nil, fmt.Errorf("create the namespaces: %w", err)
	}
	if err := o.enrol(ctx, admin, tokenURI); err != nil {
		return nil, fmt.Errorf("create the roles and principals: %w", err)
	}
	writers, ctx := errgroup.WithContext(ctx)
	for _, write := range []func(context.Context) error{o.writeReadings, o.writeStations, o.writeTelemetry, o.writeStakes, o.writeView} {
		writers.Go(func() error { return write(ctx) })
	}
	return o, writers.Wait()
}

func createNamespaces(ctx context.Context, admin *client.Client) error {
	for _, n := range []struct {
		levels  []string
		comment string
	}{
		{weather, "What the automatic weather stations measure. All data here is invented."},
		{live, "Streams, as they arrive"},
		{glaciers, "Field surveys of the ice"},
		{reports, "Views for dashboards"},
	} {
		body := object{"namespace": n.levels, "properties": object{"comment": n.comment}}
		if err := admin.Do(ctx, http.MethodPost, "/v1/{prefix}/namespaces", nil, body, nil); err != nil {
			return err
		}
	}
	return nil
}

// object is a JSON object: a request's body, or a row.
type object = map[string]any

// team is a role with one principal.
type team struct {
	role, principal string
	grants          []grant
}

// grant is on a namespace, or on the warehouse if it names none.
type grant struct {
	privilege string
	namespace []string
}

func (o *Observatory) enrol(ctx context.Context, admin *client.Client, tokenURI string) (err error) {
	enrol := func(role, principal string, grants ...grant) (c *client.Client) {
		if err == nil {
			c, err = team{role, principal, grants}.enrol(ctx, admin, tokenURI)
		}
		return c
	}
	o.ingest = enrol("pipelines", "station-ingest", grant{"create", weather})
	o.quality = enrol("reviewers", "quality-control", grant{"write", weather}, grant{"read", glaciers})
	o.survey = enrol("surveyors", "field-survey", grant{"create", glaciers}, grant{"read", weather})
	o.reporting = enrol("analysts", "dashboards", grant{"read", nil}, grant{"create", reports})
	return err
}

// enrol creates the team, and returns a client that calls as its principal.
func (t team) enrol(ctx context.Context, admin *client.Client, tokenURI string) (*client.Client, error) {
	if err := admin.CreateRole(ctx, api.CreateRole{Name: t.role}); err != nil {
		return nil, err
	}
	for _, g := range t.grants {
		if err := admin.SetGrant(ctx, api.SetGrant{Role: t.role, Privilege: g.privilege, On: &api.Object{Namespace: g.namespace}}); err != nil {
			return nil, err
		}
	}
	issued, err := admin.CreatePrincipal(ctx, api.CreatePrincipal{Name: t.principal, Roles: []string{t.role}})
	if err != nil {
		return nil, err
	}
	c, err := client.New(ctx, client.Options{URI: tokenURI, Credential: t.principal + ":" + issued.Secret})
	if err != nil {
		return nil, err
	}
	return c.In(admin.Prefix()), nil
}
