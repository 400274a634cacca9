// Command dist builds a release: an archive of the serac command for each platform, the
// bundle that deploys without Go, and their checksums. Run it at the root of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// everyTarget is a release's platforms, and the bundle.
const everyTarget = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 " + bundleTarget

// validVersion keeps a version one word for the linker, and one name in a path.
var validVersion = regexp.MustCompile(`^\w[\w.+-]*$`)

func main() {
	version := flag.String("version", "", "what the archives are named after, and `serac version` prints")
	targets := flag.String("targets", "", "which of these to build: "+everyTarget)
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := release(*version, *targets, *out); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(version, targets, out string) error {
	if _, err := os.Stat("go.mod"); err != nil {
		return fmt.Errorf("run this at the root of the repository: %w", err)
	}
	if !validVersion.MatchString(version) {
		return fmt.Errorf("the version %q must be letters, digits and _.+-, as in v1.2.0", version)
	}
	if strings.TrimSpace(targets) == "" {
		targets = everyTarget
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	sums := map[string][sha256.Size]byte{}
	for target := range strings.FieldsSeq(targets) {
		name, data, err := pack(target, version)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		sums[name] = sha256.Sum256(data)
		fmt.Printf("%s  %.1f MB\n", filepath.Join(out, name), float64(len(data))/1e6)
	}
	var lines []byte
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		lines = fmt.Appendf(lines, "%x  %s\n", sums[name], name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), lines, 0o644)
}

// pack builds one target, and returns its archive, in which everything lies in one folder.
func pack(target, version string) (name string, data []byte, err error) {
	var files contents
	system, processor, isPlatform := strings.Cut(target, "/")
	switch {
	case target == bundleTarget:
		files, err = bundle()
	case isPlatform:
		files, err = command(platform{system, processor}, version)
	default:
		err = errors.New("a target is SYSTEM/PROCESSOR or " + bundleTarget)
	}
	if err != nil {
		return "", nil, err
	}
	folder := "serac-" + version + "-" + strings.ReplaceAll(target, "/", "-")
	if target == bundleTarget || system == "windows" {
		data, err = files.under(folder).zip()
		return folder + ".zip", data, err
	}
	data, err = files.under(folder).tarball()
	return folder + ".tar.gz", data, err
}

// command returns the serac command for a platform, with its manual.
func command(p platform, version string) (contents, error) {
	binary, err := p.build("./cmd/serac", "-ldflags", stripped+" -X main.version="+version)
	if err != nil {
		return nil, err
	}
	name := "serac"
	if p.system == "windows" {
		name += ".exe"
	}
	files := contents{name: {binary, executable}}
	return files, errors.Join(files.addLicences(binary), files.addTree("README.md"), files.addTree("docs"), files.addTree("api"))
}

// stripped leaves out the symbol table and debugging data. Stack traces need neither.
const stripped = "-s -w"

type platform struct{ system, processor string }

// build returns a program that needs no C library, and holds no path of this machine.
func (p platform) build(pkg string, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "serac-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "binary")
	cmd := exec.Command("go", slices.Concat([]string{"build", "-trimpath", "-o", binary}, flags, []string{pkg})...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.system, "GOARCH="+p.processor)
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build %s: %w\n%s", pkg, err, out)
	}
	return os.ReadFile(binary)
}
