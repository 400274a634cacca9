//go:build integration

package bench

import (
	"runtime"
	"testing"
)

// measureCommitMemory has a new process of the function make one commit to a long history.
func measureCommitMemory(t *testing.T, _ *field) {
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from Linux's /proc")
	}
	snapshots := size(10000, 20)
	d := deploy(t)
	subject := d.newTable(t, snapshots)
	var peak float64
	for range repeats(5) {
		f, process := d.process(t, "UpdateTable")
		_, err := subject.through(f).append()
		must(t, err)
		peak = max(peak, peakMegabytes(t, process()))
		process().Kill()
	}
	printTable("Memory of the API function", []string{"Measure", "Result"},
		[]string{"Peak of one commit at " + count(snapshots) + " snapshots, in MB", figure(peak)})
}
