package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/rig"
)

var (
	// exampleCall finds the arguments of serac in a line of shell, up to a comment, a pipe or a redirection.
	exampleCall = regexp.MustCompile(`\bserac\b(.*?)(?: [#|>].*)?$`)
	exampleWord = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

func TestEveryCommandTakesJSONAndHasExamplesThatItAccepts(t *testing.T) {
	fresh := func() *cobra.Command {
		root := newRootCommand()
		root.InitDefaultHelpCmd()
		return root
	}
	eachCommand(fresh(), func(cmd *cobra.Command) {
		path, own := cmd.CommandPath(), isGroup(cmd)
		if cmd.InheritedFlags().Lookup("json") == nil && cmd.HasParent() {
			t.Errorf("%s does not take the root's --json", path)
		}
		if cmd.Flags().Lookup("uri") != nil && cmd.Flags().Lookup("profile") == nil && path != "serac profile set" {
			t.Errorf("%s calls a catalog, and takes no profile", path)
		}
		if cmd.Parent() == cmd.Root() && cmd.GroupID == "" && cmd.Name() != "help" {
			t.Errorf("%s is in no section of the help", path)
		}
		for line := range strings.SplitSeq(cmd.Example, "\n") {
			call := exampleCall.FindStringSubmatch(line)
			if call == nil {
				t.Errorf("%s: %q is no example", path, line)
				continue
			}
			found, args, err := fresh().Find(exampleWord.FindAllString(call[1], -1))
			rig.Must(t, err)
			if err := cmp.Or(found.ParseFlags(args), found.ValidateArgs(found.Flags().Args()), found.ValidateFlagGroups()); err != nil {
				t.Errorf("%s: %v", line, err)
			}
			own = own || found.CommandPath() == path
		}
		if !own {
			t.Errorf("%s has no example of itself", path)
		}
		if err := cmd.ValidateArgs(slices.Repeat([]string{"x"}, 9)); err != nil && exitStatus(t.Context(), err) != exitUsage {
			t.Errorf("%s does not end with the status for a wrong command line: %v", path, err)
		}
	})
}

// start runs serac as the user, for a test that tells its two outputs apart.
func (u user) start(command string) *program.Process {
	u.t.Helper()
	p, err := program.Start(u.t, program.Build(u.t, "./cmd/serac", "serac"), program.Env(u.t, u.env()...), strings.Fields(command)...)
	rig.Must(u.t, err)
	return p
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// inJSON checks that a command prints lines of JSON and nothing else, and that its status is the one it reports.
func (u user) inJSON(status int, command, says string) {
	u.t.Helper()
	p := u.start(command + " --json")
	<-p.Exited()
	stdout, stderr := p.Stdout.String(), p.Stderr.String()
	for line := range strings.Lines(stdout) {
		if !json.Valid([]byte(line)) {
			u.t.Errorf("serac %s printed %q", command, line)
		}
	}
	var last struct{ Error failure }
	if lines := strings.Split(strings.TrimSpace(stderr), "\n"); status != 0 {
		rig.Must(u.t, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	}
	if got := statusOf(p.Stop()); got != status || last.Error.Status != status || !strings.Contains(stdout+stderr, says) {
		u.t.Errorf("serac %s ended with %d, want %d and %s:\n%s%s", command, got, status, says, stdout, stderr)
	}
}

func TestResultsAndErrorsComeAsJSON(t *testing.T) {
	s, admin := guarded(t)
	admin.rest().CreateNamespace("db").Is(200)
	file, data := filepath.Join(t.TempDir(), "backup"), " --data "+t.TempDir()
	for _, c := range [][2]string{
		{"version", `"platform":"` + runtime.GOOS}, {"--version", `"storage-format":1`}, {"profile list", "[]\n"}, {"completion fish", `"shell":"fish"`},
		{"init --data " + t.TempDir(), `"created":[]`}, {"events replay --dry-run --since 1h", `"action":"created"`},
		{"backup --uri " + s.URL + " " + file, `"violations":[]`}, {"restore " + file + data, `"losses":[]`}, {"restore --resume-maintenance --yes" + data, `"resumed":true`},
	} {
		admin.inJSON(0, c[0], c[1])
	}
	admin.inJSON(exitRefused, "role show absent", `"code":404`)
	admin.inJSON(exitUsage, "role list --bogus", "unknown flag")
	admin.inJSON(exitUsage, "role", "name a command")
	admin.inJSON(exitUsage, "role show", "use it as")

	admin.does("role create readers")
	admin.does("grant read --to readers warehouse default")
	admin.becomes("principal create reader --role readers").inJSON(exitFailed, "doctor", `[{"check":"scratch namespace","outcome":"fail"`)
}

func TestASlipIsAnsweredWithWhatWasMeant(t *testing.T) {
	for command, says := range map[string]string{
		"rol list --uri x":                "did you mean rollback or role?",
		"role lst --uri x":                "did you mean list?",
		"principal delte etl":             "did you mean delete?",
		"help warehose":                   "did you mean warehouse?",
		"whoami --warehouse x":            "did you mean --warehouse-name?",
		"completion csh":                  "use bash, fish, powershell, zsh",
		"maintain a.b --status --dry-run": "none of the others",
	} {
		user{t, "no URI", ""}.ends(exitUsage, command, says)
	}
}

func TestHelpSetsConnectionFlagsApart(t *testing.T) {
	own, shared, _ := strings.Cut(user{t: t}.does("help rollback", "Examples: serac rollback"), "Connection flags:")
	if !strings.Contains(own, "--dry-run") || strings.Contains(own, "--uri") || !strings.Contains(shared, "--uri") {
		t.Errorf("its own:\n%s\nshared:\n%s", own, shared)
	}
}

func TestTheExitStatusSaysWhatBecameOfAChange(t *testing.T) {
	arrived := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, _ = io.Copy(io.Discard, r.Body); {
		case strings.HasSuffix(r.URL.Path, "/slow"):
			arrived <- struct{}{}
			<-r.Context().Done()
		case strings.HasSuffix(r.URL.Path, "/busy"):
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.Error(w, `{"message":"\u001b[2J"}`, http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	u := user{t, server.URL, ""}
	u.ends(exitUnknown, "role create r", "may or may not", `\x1b[2J`)
	u.ends(exitFailed, "role list")
	u.ends(exitFailed, "role delete busy --yes")
	for command, want := range map[string]int{"role show slow": exitInterrupted, "role delete slow --yes": exitUnknown} {
		p := u.start(command)
		<-arrived
		if got := statusOf(p.Stop()); got != want {
			t.Errorf("serac %s, interrupted, ended with %d", command, got)
		}
	}
	server.Close()
	u.ends(exitFailed, "role create r", "cannot reach a catalog at "+server.URL, "serac serve", "--uri")
}
