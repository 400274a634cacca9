// Package txn is the commit loop, which every change goes through: read, plan, write the files, send one
// conditional transaction, and start again if another change came first. Start at Run, in loop.go.
// write.go settles a write in doubt, and receipt.go makes a request with an Idempotency-Key happen once.
//
// It knows nothing of tables. It may import auth, the packages below that, and the ground.
package txn

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
)

// ErrLost means that an attempt did not land and never will, because the state
// that it was planned on has moved.
var ErrLost = errors.New("another change came first")

// ErrOutOfTime refuses a change that has not landed when no time is left for another attempt.
var ErrOutOfTime = refusal.New(refusal.Busy, "Other changes kept coming first, or the store was too busy. Nothing was changed; try again")

// Loop is what Run needs of one request.
type Loop struct {
	DB     *state.DB
	Caller auth.Caller
	// Identity is whose idempotency keys apply.
	Identity    string
	Idempotency Idempotency
	// Turns is shared by the whole process.
	Turns *Turns
	// Commits is set for a commit, whose lack of time is a conflict, which writers retry.
	Commits bool
}

// Run is the loop that every change goes through. plan reads the current state, says what to
// write, and returns what the caller gets if that lands. It runs again whenever another change comes first.
// R is a struct that a receipt can hold. Changes to the same subjects take turns within one process.
func Run[R any](ctx context.Context, loop Loop, subjects []store.Key, plan func(*Change) (R, error)) (R, error) {
	var none R
	pace := &Pace{LastStart: LastStart(ctx), Jitter: loop.DB.Config.Jitter}
	leave, ok := loop.Turns.Take(subjects, pace.LastStart)
	if !ok {
		return Conclude(ctx, loop, none, ErrOutOfTime)
	}
	defer leave()

	for started := time.Now(); started.Before(pace.LastStart); started = time.Now() {
		ch := loop.NewChange()
		result, err := plan(ch)
		if err == nil {
			err = ch.Attempt(ctx, pace, result)
		}
		// A change that wrote nothing and never will is settled by Conclude, under its idempotency key.
		switch {
		case err == nil && len(ch.Records) > 0, errors.Is(err, refusal.ErrUnknownOutcome):
			return result, err
		case !errors.Is(err, ErrLost):
			return Conclude(ctx, loop, result, err)
		}
		if earlier, found, err := Earlier[R](ctx, loop); found {
			return earlier, err
		}
		pace.Pause(ctx, time.Since(started))
	}
	return Conclude(ctx, loop, none, ErrOutOfTime)
}

// Do is Run for a change that has no result.
func (loop Loop) Do(ctx context.Context, subjects []store.Key, plan func(*Change) error) error {
	_, err := Run(ctx, loop, subjects, func(ch *Change) (struct{}, error) { return struct{}{}, plan(ch) })
	return err
}

// NewChange begins an attempt.
func (loop Loop) NewChange() *Change {
	return &Change{DB: loop.DB, Caller: loop.Caller, Token: uuid.NewString(), Now: loop.DB.Config.Now(), loop: loop}
}

// Attempt carries a plan out: it writes the files, and then sends the one transaction that
// makes them count. It returns ErrLost if the plan has to be made again.
func (ch *Change) Attempt(ctx context.Context, pace *Pace, result any) error {
	if len(ch.Records) == 0 {
		return ch.checkTogether(ctx)
	}
	actions, err := ch.seal(ctx, result)
	if err != nil {
		return err
	}
	err = ch.writeFiles(ctx)
	if err == nil {
		err = ch.transact(ctx, pace, actions)
	}
	if ch.ChangesPolicy {
		ch.DB.ForgetPolicy()
	}
	switch {
	case err == nil:
		ch.tidy(ctx, ch.AfterLanding)
	case !errors.Is(err, refusal.ErrUnknownOutcome):
		ch.discardFiles(ctx)
	}
	return err
}
