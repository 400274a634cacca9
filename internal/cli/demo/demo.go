// Package demo fills an empty catalog with the tables of an invented glacier observatory.
// It is an ordinary client: it writes its own files and commits through the public
// API, as principals that hold real credentials and only the grants that they need.
// It may import only the ground.
package demo

import (
	"context"
	"fmt"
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
	for _, team := range []struct {
		client          **client.Client
		role, principal string
		grants          []grant
	}{
		{&o.ingest, "pipelines", "station-ingest", []grant{{"create", weather}}},
		{&o.quality, "reviewers", "quality-control", []grant{{"write", weather}, {"read", glaciers}}},
		{&o.survey, "surveyors", "field-survey", []grant{{"create", glaciers}, {"read", weather}}},
		{&o.reporting, "analysts", "dashboards", []grant{{"read", nil}, {"create", reports}}},
	} {
		c, err := enrol(ctx, admin, tokenURI, team.role, team.principal, team.grants)
		if err != nil {
			return nil, fmt.Errorf("create the roles and principals: %w", err)
		}
		*team.client = c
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
		body := api.CreateNamespace{Namespace: n.levels, Properties: api.Properties{"comment": &n.comment}}
		if err := admin.Post(ctx, "/v1/{prefix}/namespaces", body, nil); err != nil {
			return err
		}
	}
	return nil
}

// object is a JSON object: a request's body, or a row.
type object = map[string]any

// enrol creates a role with its grants and one principal, and returns a client that calls as that.
func enrol(ctx context.Context, admin *client.Client, tokenURI, role, principal string, grants []grant) (*client.Client, error) {
	if err := admin.CreateRole(ctx, api.CreateRole{Name: role}); err != nil {
		return nil, err
	}
	for _, g := range grants {
		body := api.SetGrant{Role: role, Privilege: g.privilege, On: &api.Object{Namespace: g.namespace}}
		if err := admin.SetGrant(ctx, body); err != nil {
			return nil, err
		}
	}
	issued, err := admin.CreatePrincipal(ctx, api.CreatePrincipal{Name: principal, Roles: []string{role}})
	if err != nil {
		return nil, err
	}
	c, err := client.New(ctx, client.Options{URI: tokenURI, Credential: principal + ":" + issued.Secret})
	if err != nil {
		return nil, err
	}
	return c.In(admin.Prefix()), nil
}

// grant is on a namespace, or on the warehouse if it names none.
type grant struct {
	privilege string
	namespace []string
}
