package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const stakesPerGlacier = 8

var stakesTable = definition{
	namespace: glaciers, name: "stakes", comment: "Weekly surveys of the stakes that are drilled into the ice",
	columns: []column{
		{"surveyed_on", "date", "The day of the visit"},
		{"stake", "string", "The valley's initial and a number, counted from the snout"},
		{"melt_cm", "double", "Ice lost since the last visit"},
		{"moved_m", "double", "Distance travelled since the last visit"},
	},
}

// writeStakes also leaves a dropped table to restore.
func (o *Observatory) writeStakes(ctx context.Context) error {
	draft := stakesTable
	draft.name, draft.comment = "stakes_draft", "The first survey, as it was typed in the field"
	w, dropped := create(ctx, o.survey, stakesTable), create(ctx, o.survey, draft)
	for n := 2; n < historyDays; n += 7 {
		w.by(o.survey, o.dayOf(n).Add(18*time.Hour)).append(ctx, o.stakes(n))
	}
	dropped.by(o.survey, o.dayOf(2).Add(15*time.Hour)).append(ctx, o.stakes(2))
	if dropped.err == nil {
		dropped.err = o.survey.Do(ctx, http.MethodDelete, dropped.path(), nil, nil, nil)
	}
	return errors.Join(w.done(), dropped.done())
}

func (o *Observatory) stakes(n int) (rows []object) {
	random := dice(stakesPart, n)
	for _, valley := range "EW" {
		for i := range stakesPerGlacier {
			rows = append(rows, object{
				"surveyed_on": o.dayOf(n).Format(time.DateOnly), "stake": fmt.Sprintf("%c%d", valley, i+1),
				"melt_cm": tenths(float64(stakesPerGlacier-i) * (1 + random.Float64())), "moved_m": tenths(0.3 + float64(i)/5 + random.Float64()/3),
			})
		}
	}
	return rows
}
