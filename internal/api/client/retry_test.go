package client

import (
	"net/http"
	"sync"
	"testing"
	"time"
)

// account answers as API Gateway does for functions that may run only so many at once.
type account struct {
	mu                        sync.Mutex
	limit, running, throttled int
}

func (a *account) serve(w http.ResponseWriter, _ *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.running == a.limit {
		a.throttled++
		http.Error(w, `{"message":"Internal server error"}`, http.StatusInternalServerError)
		return
	}
	a.running++
	a.mu.Unlock()
	time.Sleep(2 * time.Millisecond)
	a.mu.Lock()
	a.running--
}

func TestRequestsNarrowUntilNoneIsThrottled(t *testing.T) {
	const callers, each = 256, 2
	for _, limit := range []int{1, 6} {
		a := &account{limit: limit}
		c := dial(t, Options{}, a.serve)
		var all sync.WaitGroup
		for range callers {
			all.Go(func() {
				for range each {
					if err := c.Retry(t.Context(), func() error { return c.Do(t.Context(), http.MethodPost, "/", nil, nil, nil) }); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		// Each narrowing halves what can be throttled next. The rest is for the widenings.
		if a.throttled > 2*callers+50 {
			t.Errorf("%d requests were throttled at a limit of %d", a.throttled, limit)
		}
	}
}

func TestAWindowHalvesUnderStrainAloneAndWidensSlowly(t *testing.T) {
	w := newWindow()
	// together runs four requests at once, which all end with the status.
	together := func(status int) {
		var started, ended sync.WaitGroup
		started.Add(4)
		for range 4 {
			ended.Go(func() {
				_, _ = w.through(func() error { started.Done(); started.Wait(); return &Error{Status: status} })
			})
		}
		ended.Wait()
	}
	if together(http.StatusConflict); w.narrowings != 0 {
		t.Fatal("a refusal narrowed the window")
	}
	if together(http.StatusInternalServerError); w.width != 2 {
		t.Fatalf("the width is %d, want 2", w.width)
	}
	if crowded, _ := w.through(func() error { return &Error{Status: http.StatusInternalServerError} }); crowded {
		t.Error("a request that failed alone was excused, and so would be tried for ever")
	}
	for range widenAfter {
		_, _ = w.through(func() error { return nil })
	}
	if w.width != 3 {
		t.Errorf("the width is %d, want 3", w.width)
	}
}

func TestACatalogOnAWSIsKnownByItsAddress(t *testing.T) {
	for uri, want := range map[string]bool{"https://abc.execute-api.eu-west-1.amazonaws.com/catalog": true, "https://serac.example.com": false} {
		c, err := New(t.Context(), Options{URI: uri, Token: "t"})
		if err != nil || c.OnAWS() != want {
			t.Errorf("%s: want %t (%v)", uri, want, err)
		}
	}
}
