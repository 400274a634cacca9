package program

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	// Patience bounds a wait for something that takes milliseconds on an idle
	// machine, so that a hang is reported with the process's output.
	Patience = time.Minute
	// shownBytes is how much of a process's output a failed test shows.
	shownBytes = 2 << 10
)

// Env is the whole environment of a program under test: dummy AWS keys, none of
// the developer's settings, and then extra.
func Env(t testing.TB, extra ...string) []string {
	home := t.TempDir()
	return append([]string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"SERAC_CONFIG=" + filepath.Join(home, "profiles.yaml"),
		"AWS_ACCESS_KEY_ID=test",
		"AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true",
	}, extra...)
}

// Process is a running program.
type Process struct {
	// Stdout and Stderr hold what it has written so far.
	Stdout, Stderr Output

	cmd    *exec.Cmd
	exited chan struct{}
	err    error
}

// Start runs binary with exactly env until the test ends. It may be called from any goroutine.
func Start(t testing.TB, binary string, env []string, args ...string) (*Process, error) {
	p := &Process{cmd: exec.Command(binary, args...), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = env, &p.Stdout, &p.Stderr
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			out := p.Stdout.String() + p.Stderr.String()
			t.Logf("%s's output ends:\n%s", filepath.Base(binary), out[max(0, len(out)-shownBytes):])
		}
	})
	return p, nil
}

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill sends SIGKILL and waits for the process to end.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has already ended.
	<-p.exited
}

// Stop sends SIGTERM, waits, and returns an error unless the process exits with status 0.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.Kill()
	}
	return p.err
}

// Output is a buffer that can be read while a process writes to it.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
