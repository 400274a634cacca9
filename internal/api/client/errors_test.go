package client

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestOnlyAWriteWithoutASureAnswerMayHaveLanded(t *testing.T) {
	const hangUp = 0
	for status, want := range map[int]bool{hangUp: true, 500: true, 502: true, 504: true, 204: false, 409: false, 429: false, 503: false} {
		c := dial(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
			if status == hangUp {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(status)
		})
		write, read := c.Do(t.Context(), http.MethodPost, "/x", nil, 1, nil), c.Do(t.Context(), http.MethodGet, "/x", nil, nil, nil)
		if MayHaveLanded(write) != want || MayHaveLanded(read) {
			t.Errorf("after %d: %#v and %#v", status, write, read)
		}
	}
}

func TestAWriteThatWasNeverSentHasNotLanded(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	c, err := New(t.Context(), Options{URI: untrusted.URL})
	if err == nil {
		err = c.Do(t.Context(), http.MethodPost, "/x", nil, 1, nil)
	}
	if unsent, ok := errors.AsType[*Unreachable](err); !ok || unsent.URI != untrusted.URL || MayHaveLanded(err) {
		t.Errorf("got %#v", err)
	}
}

func TestARefusedRetryDoesNotSettleTheFirstAttempt(t *testing.T) {
	var status atomic.Int32
	status.Store(http.StatusInternalServerError)
	c := dial(t, Options{}, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Swap(http.StatusForbidden))) })
	err := c.Retry(t.Context(), func() error { return c.Do(t.Context(), http.MethodPost, "/x", nil, 1, nil) })
	if StatusOf(err) != http.StatusForbidden || !MayHaveLanded(err) {
		t.Errorf("got %#v", err)
	}
}
