package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/serac-catalog/serac/internal/api/client"
)

// viewVersions each add a measure to the view. Spark and Trino read the same SQL.
var viewVersions = []struct {
	day        int
	expression string
	column     column
}{
	{12, "round(avg(temperature_c), 1)", column{"mean_c", "double", "The day's mean temperature"}},
	{20, "max(snow_depth_mm)", column{"snow_mm", "long", "The day's deepest snow"}},
	{25, "max(wind.speed_ms)", column{"top_wind_ms", "double", "The mean wind of the day's windiest hour"}},
}

func (o *Observatory) writeView(ctx context.Context) error {
	const name = "daily_weather"
	views := client.NamespacePath(reports) + "/views"
	columns := []column{{"day", "date", "In the session's time zone"}, {"station", "string", "As in weather.stations"}}
	selected := []string{"CAST(measured_at AS date) AS day", "station"}
	for i, v := range viewVersions {
		columns, selected = append(columns, v.column), append(selected, v.expression+" AS "+v.column.name)
		sql := "SELECT " + strings.Join(selected, ",\n       ") + "\nFROM weather.readings\nGROUP BY 1, 2"
		version := object{
			"version-id": i + 1, "timestamp-ms": o.dayOf(v.day).UnixMilli(), "schema-id": -1, "summary": object{}, "default-namespace": reports,
			"representations": []object{{"type": "sql", "dialect": "spark", "sql": sql}, {"type": "sql", "dialect": "trino", "sql": sql}},
		}
		schema := schemaOf(columns)
		path, body := views+"/"+name, object{"updates": []object{
			{"action": "add-schema", "schema": schema},
			{"action": "add-view-version", "view-version": version},
			{"action": "set-current-view-version", "view-version-id": -1},
		}}
		if i == 0 {
			path, body = views, object{"name": name, "schema": schema, "view-version": version, "properties": object{"comment": "One row for each station and day"}}
		}
		if err := o.reporting.Post(ctx, path, body, nil); err != nil {
			return fmt.Errorf("write the view %s: %w", name, err)
		}
	}
	return nil
}
