package rest

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api"
)

// maxLoggedMetrics bounds a log line. Java reports about forty.
const maxLoggedMetrics = 100

type metricsReport struct {
	Type       string            `json:"report-type"`
	TableName  *string           `json:"table-name"`
	SnapshotID *int64            `json:"snapshot-id"`
	Metrics    map[string]metric `json:"metrics"`
	Metadata   api.Properties    `json:"metadata"`

	Filter     jsontext.Value `json:"filter"`
	SchemaID   *int32         `json:"schema-id"`
	FieldIDs   []int32        `json:"projected-field-ids"`
	FieldNames []string       `json:"projected-field-names"`

	SequenceNumber *int64  `json:"sequence-number"`
	Operation      *string `json:"operation"`
}

// metric is a counter or a timer.
type metric struct {
	Unit  *string `json:"unit"`
	Value *int64  `json:"value"`

	TimeUnit *string `json:"time-unit"`
	Count    *int64  `json:"count"`
	Total    *int64  `json:"total-duration"`
}

// reportMetrics adds a client's report to the request's log line. The filter stays
// out of it, because it can hold values from the table.
func reportMetrics(ctx context.Context, r *request, report metricsReport) (any, error) {
	kind, err := report.kind()
	if err != nil {
		return nil, err
	}
	var metrics []any
	for _, name := range slices.Sorted(maps.Keys(report.Metrics)) {
		switch m := report.Metrics[name]; {
		case m == metric{}: // an explicit null
		case m.Unit != nil && m.Value != nil:
			metrics = append(metrics, slog.Int64(fmt.Sprintf("%.100s", name), *m.Value))
		case m.TimeUnit != nil && m.Count != nil && m.Total != nil:
			metrics = append(metrics, slog.Int64(fmt.Sprintf("%.100s-%.20s", name, *m.TimeUnit), *m.Total))
		default:
			return nil, badRequest("Invalid metric %.100q: a counter has unit and value, and a timer has time-unit, count and total-duration", name)
		}
	}
	if err := r.call.CheckTable(ctx, r.table()); err != nil {
		return nil, err
	}
	r.notes = append(r.notes,
		slog.String("report", kind),
		slog.String("snapshot_id", fmt.Sprint(*report.SnapshotID)),
		slog.Group("metrics", metrics[:min(len(metrics), maxLoggedMetrics)]...))
	return noContent, nil
}

// kind returns the report's type, having checked that it has that type's members.
func (m metricsReport) kind() (string, error) {
	present := map[string]bool{"table-name": m.TableName != nil, "snapshot-id": m.SnapshotID != nil, "metrics": m.Metrics != nil}
	kind := strings.ReplaceAll(strings.ToLower(m.Type), "_", "-")
	switch kind {
	case "scan-report":
		present["filter"], present["schema-id"] = len(m.Filter) > 0, m.SchemaID != nil
		present["projected-field-ids"], present["projected-field-names"] = m.FieldIDs != nil, m.FieldNames != nil
	case "commit-report":
		present["sequence-number"], present["operation"] = m.SequenceNumber != nil, m.Operation != nil
	default:
		return "", badRequest("Invalid report-type %.40q: it must be scan-report or commit-report", m.Type)
	}
	for _, member := range slices.Sorted(maps.Keys(present)) {
		if !present[member] {
			return "", badRequest("Invalid %s: it has no %s", kind, member)
		}
	}
	return kind, nil
}
