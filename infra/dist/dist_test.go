package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var sample = contents{"serac": {[]byte("program"), executable}, "docs/cli.md": {[]byte("manual"), plain}}.under("serac-v1")

func TestAZipFileKeepsContentsAndModes(t *testing.T) {
	data, got := must(sample.zip()), contents{}
	for _, entry := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		got[entry.Name] = file{must(io.ReadAll(must(entry.Open()))), entry.Mode()}
	}
	if !reflect.DeepEqual(got, sample) || got["serac-v1/serac"].mode != 0o755 {
		t.Errorf("got %v, want %v", got, sample)
	}
}

func TestATarballKeepsContentsAndModes(t *testing.T) {
	archive, got := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(sample.tarball()))))), contents{}
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		got[must(header, err).Name] = file{must(io.ReadAll(archive)), header.FileInfo().Mode()}
	}
	if !reflect.DeepEqual(got, sample) {
		t.Errorf("got %v, want %v", got, sample)
	}
}

func TestTheBundlesTemplateDiffersOnlyInWhereItsCodeIs(t *testing.T) {
	source := must(os.ReadFile("../../template.yaml"))
	template, programs := prebuilt(source)
	var got, want map[string]any
	for into, text := range map[*map[string]any][]byte{&got: template, &want: source} {
		if err := yaml.Unmarshal(text, into); err != nil {
			t.Fatal(err)
		}
	}
	for _, resource := range want["Resources"].(map[string]any) {
		if resource := resource.(map[string]any); resource["Type"] == "AWS::Serverless::Function" {
			delete(resource, "Metadata")
			properties := resource["Properties"].(map[string]any)
			properties["CodeUri"] = properties["CodeUri"].(string) + ".zip"
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the bundle's template is not template.yaml with zip files and no build method")
	}
	var folders []string
	for _, main := range must(filepath.Glob("../../functions/*/main.go")) {
		folders = append(folders, "functions/"+filepath.Base(filepath.Dir(main)))
	}
	if !slices.Equal(programs, folders) {
		t.Errorf("the bundle has %v, want %v", programs, folders)
	}
}

func TestAModuleBringsItsLicenceAndNotice(t *testing.T) {
	files := contents{}
	if err := files.addModuleLicences([]string{"go.yaml.in/yaml/v3"}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"licences/go.yaml.in/yaml/v3/LICENSE", "licences/go.yaml.in/yaml/v3/NOTICE"} {
		if len(files[name].data) == 0 {
			t.Errorf("%s is missing", name)
		}
	}
	if err := files.addLicencesOf("example.com/bare", t.TempDir()); err == nil {
		t.Error("a module with no licence was accepted")
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	t.Chdir("../..")
	for _, c := range []struct{ version, targets, want string }{
		{"", "", `the version ""`},
		{"v1 -X a=b", "", `the version "v1 -X a=b"`},
		{"../v1", "", `the version "../v1"`},
		{"v1", "linux", "linux: a target is"},
		{"v1", "linux/z80", "linux/z80"},
	} {
		if err := release(c.version, c.targets, t.TempDir()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
