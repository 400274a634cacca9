package demo

import (
	"context"
	"math"
	"math/rand/v2"
)

// seed fixes every value. Only dates move, so that the history always ends yesterday.
const seed = 1

// dice returns the random numbers of one part of the data, whatever other parts have drawn.
func dice(part, index int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(part)<<32|uint64(index))) //nolint:gosec // invented weather
}

const (
	readingsPart = iota
	telemetryPart
	stakesPart
)

func tenths(value float64) float64 { return math.Round(value*10) / 10 }

type station struct {
	name, valley string
	elevation    int
	// since is the first day of the readings on which it reports.
	since int
}

var stations = []station{
	{"moraine", "east", 2140, 0},
	{"icefall", "east", 2780, 0},
	{"snout", "west", 1960, 0},
	{"saddle", "west", 3310, 0},
	{"cirque", "east", 3050, 5},
	{"tarn", "west", 2420, 5},
	{"headwall", "east", 3520, 14},
	{"bergschrund", "west", 3440, 14},
	{"nunatak", "west", 2890, 20},
}

var stationsTable = definition{
	namespace: weather, name: "stations", comment: "Where the weather stations stand",
	columns: []column{
		{"station", "string", "The station's name"},
		{"valley", "string", "east or west"},
		{"elevation_m", "int", "Metres above sea level"},
	},
}

// writeStations replaces the whole list whenever stations are added.
func (o *Observatory) writeStations(ctx context.Context) error {
	w := create(ctx, o.ingest, stationsTable)
	var rows []object
	for i, s := range stations {
		rows = append(rows, object{"station": s.name, "valley": s.valley, "elevation_m": s.elevation})
		if i+1 == len(stations) || stations[i+1].since != s.since {
			w.by(o.ingest, o.dayOf(s.since)).overwrite(ctx, func(object) bool { return true }, rows)
		}
	}
	return w.done()
}
