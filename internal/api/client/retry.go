package client

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	// attempts and firstPause give a catalog about five seconds to recover.
	attempts   = 6
	firstPause = 150 * time.Millisecond
)

// Retry calls send again after a pause while it fails in a way that may pass. It is for requests that are safe
// to repeat. While the catalog is strained, fewer callers send at once, so send must not call Retry.
//
// It is a loop of its own, since an attempt that failed in a crowd neither counts nor lengthens the pause.
func (c *Client) Retry(ctx context.Context, send func() error) error {
	landed := false
	pauses := backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, RandomizationFactor: 1.0 / 3}
	for attempt, pause := 1, pauses.NextBackOff(); ; {
		crowded, err := c.window.through(send)
		// A later failure says nothing of an earlier attempt.
		landed = landed || MayHaveLanded(err)
		if landed && err != nil {
			err = unknownOutcome{err}
		}
		if passing := Unanswered(err) || strained(err); !passing || attempt == attempts && !crowded {
			return err
		}
		if !parallel.Sleep(ctx, pause) {
			return err
		}
		if !crowded {
			attempt, pause = attempt+1, pauses.NextBackOff()
		}
	}
}

// Unanswered reports whether a request failed for want of a connection or of a whole reply.
func Unanswered(err error) bool {
	_, broken := errors.AsType[*net.OpError](err)
	slow, ok := errors.AsType[net.Error](err)
	return broken || ok && slow.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

const (
	// ParallelOnAWS leaves most of a new account's 10 concurrent executions to engines.
	ParallelOnAWS = 4
	// widenAfter is how many requests must succeed before one more runs at once. Each widening
	// can get others' requests throttled too, so it is rare.
	widenAfter = 200
)

// OnAWS reports whether the catalog is behind API Gateway, as far as its address and proof say.
func (c *Client) OnAWS() bool { return c.Region() != "" || regionOfHost(c.base.Hostname()) != "" }

// window bounds the requests that are under way. It has no bound until the catalog shows strain.
type window struct {
	mu      sync.Mutex
	changed *sync.Cond
	// width is how many may be running, and successes counts those since it last changed.
	width, running, successes int
	// narrowings lets requests that fail together narrow the window once.
	narrowings int
}

func newWindow() *window {
	w := &window{width: math.MaxInt32}
	w.changed = sync.NewCond(&w.mu)
	return w
}

// through calls send once there is room. crowded says that it failed beside other requests,
// which may be all that was wrong with it.
func (w *window) through(send func() error) (crowded bool, err error) {
	w.mu.Lock()
	for w.running >= w.width {
		w.changed.Wait()
	}
	w.running++
	narrowings := w.narrowings
	w.mu.Unlock()

	err = send()

	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.changed.Broadcast()
	running := w.running
	w.running--
	switch {
	case err == nil:
		w.successes++
		if w.successes == widenAfter && w.narrowings > 0 {
			w.width, w.successes = w.width+1, 0
		}
		return false, nil
	case !strained(err):
		return false, err
	case narrowings == w.narrowings && running > 1:
		w.width, w.successes = max(1, min(w.width, running)/2), 0
		w.narrowings++
	}
	return narrowings != w.narrowings, err
}

// strained includes 500, which is what API Gateway makes of a throttled function.
func strained(err error) bool {
	status := StatusOf(err)
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}
