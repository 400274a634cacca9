package demo

import (
	"context"
	"math"
	"time"
)

const (
	historyDays = 28
	// The storm cuts off the stations above stormLine metres.
	stormDay, stormLine = 17, 2500
)

var readingsTable = definition{
	namespace: weather, name: "readings", comment: "Hourly readings of every station, loaded each night",
	columns: []column{
		{"measured_at", "timestamptz", "The start of the hour"},
		{"station", "string", "As in weather.stations"},
		{"valley", "string", "east or west"},
		{"temp", "double", "Air temperature 2 m above the snow, in °C"},
		{"snow_depth_mm", "int", "By ultrasonic ranger"},
	},
	partitioned: []object{{"source-id": 1, "name": "measured_at_day", "transform": "day"}},
}

// The field ids of the columns that change.
const temperatureID, snowDepthID, windID = 4, 5, 6

var wind = column{"wind", structOf(windID+1, []column{
	{"speed_ms", "double", "The hour's mean, in m/s"},
	{"direction_deg", "int", "Where it blows from, clockwise from north"},
}), "From the anemometers, which were fitted later"}

// dayOf returns the midnight that starts a day of the history, counted from 0.
func (o *Observatory) dayOf(n int) time.Time { return o.today.AddDate(0, 0, n-historyDays) }

// writeReadings loads four weeks night by night, with all that befalls a table on the way.
func (o *Observatory) writeReadings(ctx context.Context) error {
	w := create(ctx, o.ingest, readingsTable)
	for n := range historyDays {
		w.by(o.quality, o.dayOf(n).Add(10*time.Hour))
		o.review(ctx, w, n)
		w.by(o.ingest, o.dayOf(n+1).Add(-10*time.Minute))
		evolve(ctx, w, n)
		w.append(ctx, o.readings(n, 0))
	}
	return w.done()
}

// evolve changes the table's shape before the load of day n.
func evolve(ctx context.Context, w *writer, n int) {
	switch n {
	case 6:
		w.setColumn(ctx, windID, func(c *column) { *c = wind })
	case 11:
		w.setColumn(ctx, temperatureID, func(c *column) { c.name = "temperature_c" })
	case 14:
		w.addPartitionField(ctx, object{"source-id": 3, "name": "valley", "transform": "identity"})
	case 19:
		w.setColumn(ctx, snowDepthID, func(c *column) { c.kind = "long" })
	}
}

// review is what quality control does on the morning of day n.
func (o *Observatory) review(ctx context.Context, w *writer, n int) {
	const sensorBias = -0.4
	switch n {
	case 7:
		w.ref(ctx, "tag", "week-1")
	case 9:
		// A ranger had iced up.
		w.delete(ctx, func(row object) bool { return row["station"] == "saddle" && o.during(6, 9)(row) })
	case 13:
		w.overwrite(ctx, o.during(12, 13), o.readings(12, sensorBias))
	case 21:
		w.ref(ctx, "tag", "published")
	case 23:
		w.ref(ctx, "branch", "recalibration")
	case 24, 26:
		w.branch = "recalibration"
		w.overwrite(ctx, o.during(n-4, n-3), o.readings(n-4, sensorBias))
		w.branch = mainBranch
	}
}

// during matches the readings from the start of one day to the start of another.
func (o *Observatory) during(from, to int) filter {
	return func(row object) bool {
		at, _ := row["measured_at"].(time.Time)
		return !at.Before(o.dayOf(from)) && at.Before(o.dayOf(to))
	}
}

// readings returns day n's rows, with each column under every name that it ever has.
func (o *Observatory) readings(n int, correction float64) (rows []object) {
	random := dice(readingsPart, n)
	front, snowfall, gale := 4*math.Sin(float64(n)/3), 0, 0.0
	if n >= stormDay {
		snowfall = 450
	}
	if n == stormDay {
		gale = 14
	}
	for _, s := range stations {
		if n < s.since || n == stormDay && s.elevation > stormLine {
			continue
		}
		for hour := range 24 {
			sun := -3.5 * math.Cos(float64(hour-2)*math.Pi/12)
			temperature := tenths(13 - 0.0065*float64(s.elevation) + front + sun + random.NormFloat64()/2 + correction)
			rows = append(rows, object{
				"measured_at": o.dayOf(n).Add(time.Duration(hour) * time.Hour), "station": s.name, "valley": s.valley,
				"temp": temperature, "temperature_c": temperature,
				"snow_depth_mm": s.elevation/2 - 9*n + snowfall + random.IntN(12),
				"wind":          object{"speed_ms": tenths(gale + 3*random.ExpFloat64()), "direction_deg": 200 + random.IntN(120)},
			})
		}
	}
	return rows
}
