//go:build integration

package bench

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// samples are the times that one thing took.
type samples []time.Duration

// percentile is by nearest rank.
func (s samples) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(s))[(len(s)*p+99)/100-1]
}

func (s samples) median() time.Duration { return s.percentile(50) }

func (s samples) String() string { return ms(s.median()) + " / " + ms(s.percentile(99)) }

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// figure keeps three digits.
func figure(x float64) string {
	if x >= 99.95 {
		return count(int(math.Round(x)))
	}
	if x >= 9.995 {
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

func ms(d time.Duration) string { return figure(ratio(d, time.Millisecond)) }

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }

// printTable prints Markdown. The first row is the head.
func printTable(title string, rows ...[]string) {
	fmt.Printf("\n### %s\n\n", title)
	for i, row := range rows {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Printf("|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
}
