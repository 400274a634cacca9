package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// maxDays keeps a number of days well within a time.Duration.
	maxDays = 36500
)

// moment is a flag that holds a time, given as such or as how long ago it was.
type moment struct{ time.Time }

func (m *moment) Set(text string) error {
	if t, err := time.Parse(time.RFC3339, text); err == nil && t.Unix() >= 0 {
		m.Time = t
		return nil
	}
	ago, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days int
		days, err = strconv.Atoi(number)
		ago = time.Duration(min(max(days, -1), maxDays)) * day
	}
	if err != nil || ago < 0 {
		return errors.New("give a time such as 2026-01-31T12:00:00Z, or how long ago, such as 90m, 36h or 7d")
	}
	m.Time = time.Now().Add(-ago)
	return nil
}

func (m *moment) Type() string { return "time" }

func (m *moment) String() string {
	if m.IsZero() {
		return ""
	}
	return m.UTC().Format("2006-01-02T15:04:05.999Z")
}

func retention(flag string, days int) (time.Duration, error) {
	if days < 1 || days > maxDays {
		return 0, misuse("invalid --%s %d: it must be from 1 to %d", flag, days, maxDays)
	}
	return time.Duration(days) * day, nil
}

// pause returns false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
