//go:build integration

package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/test/ministack"
)

var (
	full     = flag.Bool("full", false, "measure at full size")
	selected = flag.String("sections", "", "the `names` of the sections to run, joined by commas; all by default")
	effort   = flag.Int("effort", 100, "the `percent` of the usual number of samples to take")
)

type section struct {
	name    string
	measure func(t *testing.T, f *field)
}

var sections = []section{
	{"latency", measureLatency},
	{"throughput", measureThroughput},
	{"burst", measureBurst},
	{"appends", measureAppends},
	{"listing", measureListing},
	{"startup", measureStartUp},
	{"command", measureCommand},
	{"scale", measureScale},
	{"import", measureImport},
	{"delays", measureDelays},
	{"coldstart", measureColdStart},
	{"memory", measureCommitMemory},
	{"planning", measurePlanning},
	{"compaction", measureCompaction},
	{"compaction-large", measureLargeCompaction},
	{"expiry", measureExpiry},
	{"recovery", measureRecovery},
	{"endurance", measureEndurance},
}

func TestMain(m *testing.M) { ministack.Main(m) }

func TestEveryMeasureGetsRightReplies(t *testing.T) {
	chosen := choose(t)
	// An interrupt fails the request in hand, so that the clean-up still runs.
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	interrupted = ctx
	defer func() { interrupted = context.Background() }()

	fmt.Printf("Measured on %d CPUs, %s/%s, with %s.\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	f := &field{owner: t}
	for _, s := range chosen {
		if ctx.Err() == nil {
			t.Run(s.name, func(t *testing.T) { s.measure(t, f) })
		}
	}
}

func choose(t *testing.T) (chosen []section) {
	if *selected == "" {
		return sections
	}
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	for name := range strings.SplitSeq(*selected, ",") {
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			t.Fatalf("there is no section %q: choose from %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, sections[i])
	}
	return chosen
}

// size picks the size of some data.
func size(inFull, inSmoke int) int {
	if *full {
		return inFull
	}
	return inSmoke
}

// repeats scales how often something is sampled.
func repeats(usual int) int { return size(max(1, usual**effort/100), 1) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
