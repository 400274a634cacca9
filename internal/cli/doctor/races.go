package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/serac-catalog/serac/internal/api/client"
)

// racers stays under the 10 concurrent functions that a new AWS account may run.
const racers = 6

func race(run func(racer int) error) []error {
	outcomes := make([]error, racers)
	var group sync.WaitGroup
	for i := range racers {
		group.Go(func() { outcomes[i] = run(i) })
	}
	group.Wait()
	return outcomes
}

// racingCommits changes a sort order and properties, which need no data files and
// set off no trigger that waits for an append or a new schema.
func (e *exam) racingCommits(ctx context.Context, name string) (string, error) {
	unsorted := []object{{"type": "assert-default-sort-order-id", "default-sort-order-id": 0}}
	won, err := e.raceOn(ctx, name, "rival", unsorted,
		object{"action": "add-sort-order", "sort-order": object{"order-id": 1, "fields": []object{
			{"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-first"},
		}}},
		object{"action": "set-default-sort-order", "sort-order-id": -1})
	if err != nil {
		return "", err
	}
	if won != 1 {
		return "", fmt.Errorf("%d of %d conflicting commits won, where exactly one must", won, racers)
	}
	won, err = e.raceOn(ctx, name, "peer", nil)
	if err == nil && won != racers {
		err = fmt.Errorf("only %d of %d compatible commits landed", won, racers)
	}
	return fmt.Sprintf("one of %d conflicting commits won; %[1]d compatible ones all landed", racers), err
}

// raceOn has each racer also set a property of its own, checks that the table holds
// those of the acknowledged commits and no other, and counts them.
func (e *exam) raceOn(ctx context.Context, name, mark string, requirements []object, updates ...object) (won int, _ error) {
	outcomes := race(func(racer int) error {
		_, err := e.commit(ctx, name, requirements, append([]object{setProperty(fmt.Sprint(mark, racer), "landed")}, updates...)...)
		return err
	})
	loaded, err := e.load(ctx, name)
	if err != nil {
		return 0, err
	}
	for racer, outcome := range outcomes {
		switch _, landed := loaded.Metadata.Properties[fmt.Sprint(mark, racer)]; {
		case outcome != nil && client.StatusOf(outcome) != http.StatusConflict:
			return 0, outcome
		case outcome == nil && !landed:
			return 0, errors.New("an acknowledged commit is missing from the table")
		case outcome != nil && landed:
			return 0, errors.New("a refused commit is in the table")
		case landed:
			won++
		}
	}
	return won, nil
}

// racingCreates makes transactions that share their namespace's item, which
// DynamoDB answers with conflicts and its stand-ins do not.
func (e *exam) racingCreates(ctx context.Context) (string, error) {
	outcomes := race(func(racer int) error {
		_, err := e.createTable(ctx, fmt.Sprint("created_", racer))
		return err
	})
	return fmt.Sprintf("%d tables were created at once in one namespace", racers), errors.Join(outcomes...)
}
