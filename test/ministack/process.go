package ministack

import (
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/serac-catalog/serac/test/program"
)

//go:embed supervise.py
var supervisor string

// startAttempts covers another process taking the port between our choice and MiniStack's bind.
const startAttempts = 3

// process is a running MiniStack.
type process struct {
	dir      string
	lifeline io.Closer
	exited   chan struct{}
}

func start(extraEnv []string) (s *Server, err error) {
	if _, err := os.Stat(program.ToolPath("venv/bin/ministack")); err != nil {
		return nil, fmt.Errorf("run `make tools`: %w", err)
	}
	for range startAttempts {
		s = &Server{}
		if err = s.launch(extraEnv); err == nil {
			return s, nil
		}
		s.stop()
	}
	return nil, err
}

func (s *Server) launch(extraEnv []string) error {
	ports, err := program.FreePorts(1)
	if err != nil {
		return err
	}
	port := ports[0]
	s.URL = "http://127.0.0.1:" + port
	if s.dir, err = os.MkdirTemp("", "ministack-"); err != nil {
		return err
	}
	if err := os.WriteFile(s.configFile(), []byte("[default]\nregion = "+region+"\n"), 0o600); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(program.ToolPath("venv/bin/python"), "-u", "-c", supervisor)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, log, log
	cmd.Env = append(s.Env(),
		"PATH="+os.Getenv("PATH"),
		"HOME="+s.dir,
		"TMPDIR="+s.dir,
		"STATE_DIR="+filepath.Join(s.dir, "state"),
		"S3_DATA_DIR="+filepath.Join(s.dir, "s3"),
		// Left alone, MiniStack listens on every interface and looks for Docker.
		"BIND_HOST=127.0.0.1",
		"GATEWAY_PORT="+port,
		"SFTP_ENABLED=0",
		"IOT_MTLS_ENABLED=0",
		"LAMBDA_EXECUTOR=local",
		"DOCKER_HOST=unix://"+filepath.Join(s.dir, "no-docker"),
	)
	cmd.Env = append(cmd.Env, extraEnv...)
	if s.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.exited = make(chan struct{})
	go func() {
		_ = cmd.Wait() // It always ends by a signal.
		close(s.exited)
	}()
	if err := program.Await(s.exited, func() bool { return s.ready(port) }); err != nil {
		return fmt.Errorf("MiniStack: %w:\n%s", err, s.Log())
	}
	return nil
}

func (s *Server) ready(port string) bool {
	// MiniStack writes this file once it has found the port free.
	if _, err := os.Stat(filepath.Join(s.dir, "ministack-"+port+".pid")); err != nil {
		return false
	}
	client := http.Client{Timeout: 5 * time.Second}
	reply, err := client.Get(s.URL + "/_ministack/health")
	return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
}

func (p *process) configFile() string { return filepath.Join(p.dir, "aws-config") }

// Log returns what MiniStack has printed so far.
func (p *process) Log() string {
	text, err := os.ReadFile(filepath.Join(p.dir, "log"))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (p *process) stop() {
	if p.exited != nil {
		_ = p.lifeline.Close() // Wait has closed it if the process is gone.
		<-p.exited
	}
	_ = os.RemoveAll(p.dir)
}
