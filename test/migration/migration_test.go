//go:build integration

// Package migration_test moves tables in and out with the serac command. It starts the
// servers, and the scenarios in python/ write and read with the real clients.
package migration_test

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/serve"
)

// password is looked for in all that serac prints.
const password = "pg-Secret/42"

var announcement = regexp.MustCompile(`Listening on (\S+)\n`)

func TestCatalogsOfRealClientsMoveInAndOut(t *testing.T) {
	for _, stamp := range []string{"migration/compiled", "reference/compiled", "jars/spark/installed", "postgresql/bin/postgres"} {
		program.Tool(t, "test-migration", stamp)
	}
	lake := t.TempDir()
	hive, reference := java(t, "Metastore", lake), java(t, "Reference", lake)
	postgres := startPostgreSQL(t)
	aws := ministack.Start(t)
	bucket := aws.Bucket(t)
	serac := serve.Start(t, aws.Env(), "--data", t.TempDir(), "--allow-root", lake, "--allow-root", "s3://"+bucket)

	program.Pytest(t, "python", append(aws.Env(),
		"SERAC="+program.Build(t, "./cmd/serac", "serac"), "CATALOG_URI="+serac.URL, "LAKE="+lake, "BUCKET="+bucket,
		"POSTGRESQL="+postgres, "PASSWORD="+password, "HIVE="+hive(), "REFERENCE="+reference(), "JARS="+classPath(),
		"AWS_JARS="+tool("jars/spark/*")+string(filepath.ListSeparator)+classPath())...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var tool = program.ToolPath

func classPath() string {
	// Iceberg's newer libraries come before Hive's.
	return strings.Join([]string{tool("migration/classes"), tool("reference/classes"), tool("reference/dependency/*"), tool("migration/dependency/*")},
		string(filepath.ListSeparator))
}

// java starts a server, and returns a function that waits for its URL.
func java(t *testing.T, class, folder string) func() string {
	process, err := program.Start(t, "java", program.Env(t), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath(), class, folder)
	must(t, err)
	return func() string {
		await(t, class, process.Exited(), func() bool { return announcement.MatchString(process.Stdout.String()) })
		return announcement.FindStringSubmatch(process.Stdout.String())[1]
	}
}

func await(t *testing.T, name string, exited <-chan struct{}, ready func() bool) {
	if err := program.Await(exited, ready); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
}

// startPostgreSQL returns the address of a server whose user postgres has the password.
func startPostgreSQL(t *testing.T) string {
	// Unlike t.TempDir's, this folder's parent is open to another user.
	home, err := os.MkdirTemp("", "serac-postgresql")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(home)) })
	data, passwordFile := filepath.Join(home, "data"), filepath.Join(home, "password")
	must(t, os.WriteFile(passwordFile, []byte(password), 0o600))
	as := unprivileged(t, home, passwordFile)
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(tool("postgresql/bin/"+name), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = home, program.Env(t), &syscall.SysProcAttr{Credential: as}
		return cmd
	}
	if out, err := command("initdb", "-D", data, "-U", "postgres", "-A", "scram-sha-256", "--pwfile", passwordFile, "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}

	ports, err := program.FreePorts(1)
	must(t, err)
	server := command("postgres", "-D", data, "-h", "127.0.0.1", "-p", ports[0], "-k", "", "-F")
	var log program.Output
	server.Stderr = &log
	must(t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGINT) // It fails only if the server has ended.
		if <-exited; t.Failed() {
			t.Logf("PostgreSQL's log ends:\n%s", log.String()[max(0, len(log.String())-1000):])
		}
	})
	await(t, "PostgreSQL", exited, func() bool { return strings.Contains(log.String(), "ready to accept connections") })
	return "127.0.0.1:" + ports[0]
}

// unprivileged gives paths to the user nobody if the test runs as root, which PostgreSQL refuses.
func unprivileged(t *testing.T, paths ...string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	must(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	must(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	must(t, err)
	for _, path := range paths {
		must(t, os.Chown(path, uid, gid))
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
