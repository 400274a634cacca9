package property

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/text/phrase"
)

//go:embed reference.md
var page string

// Reference returns docs/reference/properties.md.
func Reference() string {
	var own, icebergs strings.Builder
	for _, p := range all {
		rows := &icebergs
		if IsSerac(p.Name) {
			rows = &own
		}
		fmt.Fprintf(rows, "| `%s` | %s | %s | %s | %s |\n", p.Name, p.values(), p.show(p.Default), strings.Join(p.Levels.names(), ", "), p.Meaning)
	}
	return strings.NewReplacer("SERAC ROWS\n", own.String(), "ICEBERG ROWS\n", icebergs.String()).Replace(page)
}

func (p *Property) values() string {
	if choices := p.choices(); choices != nil {
		return "`" + strings.Join(choices, "`, `") + "`"
	}
	if p.Type == Columns {
		return p.wants()
	}
	unit := map[Type]string{Count: "A number", Milliseconds: "Milliseconds", Bytes: "Bytes"}[p.Type]
	if p.Least > 0 {
		unit += ", from " + p.showNumber(p.Least)
	}
	if p.Most != forever {
		unit += ", up to " + p.showNumber(p.Most)
	}
	return unit
}

func (p *Property) show(value string) string {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return p.showNumber(n)
	}
	if value == "" {
		return "None"
	}
	return "`" + value + "`"
}

func (p *Property) showNumber(n int64) string {
	switch {
	case p.Type == Bytes:
		return phrase.Bytes(n)
	case p.Type == Count:
		return phrase.Number(n)
	case n == forever:
		return "For ever"
	case n%day.Milliseconds() == 0:
		return phrase.Count(n/day.Milliseconds(), "day")
	case n%time.Hour.Milliseconds() == 0:
		return phrase.Count(n/time.Hour.Milliseconds(), "hour")
	case n%time.Minute.Milliseconds() == 0:
		return phrase.Count(n/time.Minute.Milliseconds(), "minute")
	}
	return phrase.Number(n)
}
