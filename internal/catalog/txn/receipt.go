package txn

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// IdempotencyLifetime is how long clients are told that they may repeat a key.
	IdempotencyLifetime = 30 * time.Minute
	// receiptLife leaves a wide margin for slow clocks and slow retries.
	receiptLife = 24 * time.Hour
	// maxReceiptMessage keeps a stored refusal small.
	maxReceiptMessage = 4000
)

// Idempotency makes a change happen at most once, however often it is sent.
type Idempotency struct {
	// Key is the caller's, or empty.
	Key string
	// Request is a digest of everything else that was sent.
	Request string
}

func (loop Loop) receiptKey() store.Key {
	return loop.DB.Keys.Receipt(loop.Identity, loop.Idempotency.Key)
}

// PutReceipt returns the action that stores a result under the caller's key.
func (loop Loop) PutReceipt(result any) (store.Action, error) {
	attributes, err := store.Marshal(result)
	if err != nil {
		return store.Action{}, err
	}
	stored, err := store.Encode(item.Receipt{Request: loop.Idempotency.Request, Expires: loop.DB.Config.Now().Add(receiptLife).Unix()})
	maps.Copy(attributes, stored)
	return store.Action{Verb: store.Put, Key: loop.receiptKey(), Item: attributes, If: []store.Condition{store.Absent()}}, err
}

// Earlier returns the outcome that is stored under the caller's key, if there is one.
// It is asked only after an attempt has failed, so a first sending costs no read.
func Earlier[R any](ctx context.Context, loop Loop) (result R, found bool, err error) {
	if loop.Idempotency.Key == "" {
		return result, false, nil
	}
	var receipt item.Receipt
	stored, err := loop.DB.Read(ctx, loop.receiptKey(), &receipt)
	if stored != nil && err == nil {
		err = stored.Decode(&result)
	}
	switch {
	case err != nil:
		return result, true, fmt.Errorf("%w: %w", refusal.ErrUnknownOutcome, err)
	case stored == nil:
		return result, false, nil
	case receipt.Request != loop.Idempotency.Request:
		return result, true, refusal.New(refusal.Invalid, "The Idempotency-Key was already used for another request; make a new key for each")
	case receipt.Reason != "":
		return result, true, &refusal.Error{Reason: receipt.Reason, Message: receipt.Message}
	}
	return result, true, nil
}

// Conclude ends a request that wrote nothing. Under a key, another sending may have
// an outcome already, or may still be on its way. So this one's counts only once it
// is stored, which also keeps any other from landing.
func Conclude[R any](ctx context.Context, loop Loop, result R, outcome error) (R, error) {
	if loop.Commits && refusal.ReasonOf(outcome) == refusal.Busy {
		outcome = refusal.New(refusal.CommitFailed, "Commit failed: %w", outcome)
	}
	if loop.Idempotency.Key == "" {
		return result, outcome
	}
	var kept any = result
	var refused item.Receipt
	if outcome != nil {
		refused = item.Receipt{Reason: refusal.ReasonOf(outcome), Message: fmt.Sprintf("%.*s", maxReceiptMessage, outcome.Error())}
		kept = refused
	}
	if final := outcome == nil || (refused.Reason != "" && refused.Reason != refusal.Busy); final {
		put, err := loop.PutReceipt(kept)
		if err == nil && loop.DB.WriteOne(ctx, put) == nil {
			return result, outcome
		}
	}
	if earlier, found, err := Earlier[R](ctx, loop); found {
		return earlier, err
	}
	if refused.Reason != "" {
		return result, fmt.Errorf("%w: could not store a refusal: %s", refusal.ErrUnknownOutcome, refused.Message)
	}
	if outcome == nil {
		return result, fmt.Errorf("%w: could not store the receipt of a request that changed nothing", refusal.ErrUnknownOutcome)
	}
	return result, outcome
}
