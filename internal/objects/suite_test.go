package objects_test

import (
	"errors"
	"io"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/serac-catalog/serac/internal/objects"
)

func expect(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

// suite is the contract of objects.Store, tested below an empty folder.
type suite struct {
	store objects.Store
	root  objects.Location
}

func (s suite) run(t *testing.T) {
	for name, test := range map[string]func(suite, *testing.T){
		"FileIsWrittenOnceAndDeleted":      suite.fileIsWrittenOnceAndDeleted,
		"ListingStaysInItsFolder":          suite.listingStaysInItsFolder,
		"GetStopsAtItsLimit":               suite.getStopsAtItsLimit,
		"LongFileIsUploadedAndReadInSpans": suite.longFileIsUploadedAndReadInSpans,
		"FolderIsNoFile":                   suite.folderIsNoFile,
		"AwkwardNamesStayApart":            suite.awkwardNamesStayApart,
		"OneOfManyCreatorsWins":            suite.oneOfManyCreatorsWins,
		"PathThatParseRefusesIsRefused":    suite.pathThatParseRefusesIsRefused,
	} {
		t.Run(name, func(t *testing.T) { test(suite{s.store, s.root.Join(name)}, t) })
	}
}

func (s suite) expectFile(t *testing.T, at objects.Location, want string) {
	t.Helper()
	got, err := s.store.Get(t.Context(), at, math.MaxInt64)
	exists, existsErr := s.store.Exists(t.Context(), at)
	if err != nil || string(got) != want || !exists || existsErr != nil {
		t.Errorf("%s: got %.40q, %v, exists %v, %v; want %.40q", at, got, err, exists, existsErr, want)
	}
}

func (s suite) expectNoFile(t *testing.T, at objects.Location) {
	t.Helper()
	_, err := s.store.Get(t.Context(), at, math.MaxInt64)
	expect(t, err, objects.ErrNotFound)
	if exists, err := s.store.Exists(t.Context(), at); exists || err != nil {
		t.Errorf("%s: exists %v, %v", at, exists, err)
	}
	expect(t, s.store.Delete(t.Context(), at), nil)
}

func (s suite) fileIsWrittenOnceAndDeleted(t *testing.T) {
	at := s.root.Join("metadata", "v1.json")
	for _, content := range []string{"", "\x00\xff", strings.Repeat("large", 1<<20)} {
		s.expectNoFile(t, at)
		expect(t, s.store.Create(t.Context(), at, []byte(content)), nil)
		expect(t, s.store.Create(t.Context(), at, []byte("other")), objects.ErrExists)
		expect(t, s.store.Create(t.Context(), at, []byte(content)), objects.ErrExists)
		s.expectFile(t, at, content)
		expect(t, s.store.Delete(t.Context(), at), nil)
	}
}

func (s suite) longFileIsUploadedAndReadInSpans(t *testing.T) {
	at, content := s.root.Join("data", "long"), strings.Repeat("0123456789", 1<<19)
	size := int64(len(content))
	expect(t, s.store.Download(t.Context(), at, objects.Span{}, io.Discard), objects.ErrNotFound)
	upload := io.NewSectionReader(strings.NewReader("before"+content+"after"), 6, size)
	expect(t, s.store.Upload(t.Context(), at, upload), nil)
	expect(t, s.store.Upload(t.Context(), at, upload), objects.ErrExists)
	for span, want := range map[objects.Span]string{
		{}: content, {Offset: 3, Length: 4}: "3456", {Offset: size - 2}: "89", {Offset: size - 1, Length: 5}: "9", {Offset: size + 1, Length: 5}: "",
	} {
		var got strings.Builder
		if err := s.store.Download(t.Context(), at, span, &got); err != nil || got.String() != want {
			t.Errorf("%v: got %.40q, %v; want %.40q", span, got.String(), err, want)
		}
	}
}

func (s suite) listingStaysInItsFolder(t *testing.T) {
	for _, name := range []string{"t/a b", "t/url=a%2F%2Fb/c+d", "t2/outside", "t.json"} {
		expect(t, s.store.Create(t.Context(), s.root.Join(name), []byte(name)), nil)
	}
	for folder, want := range map[string]map[string]int64{"t": {"t/a b": 5, "t/url=a%2F%2Fb/c+d": 18}, "none": {}, "t.json": {}} {
		got := map[string]int64{}
		for entry, err := range s.store.List(t.Context(), s.root.Join(folder)) {
			expect(t, err, nil)
			if got[strings.TrimPrefix(entry.At.String(), s.root.String()+"/")] = entry.Size; entry.Modified.IsZero() {
				t.Errorf("%s has no time", entry.At)
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s holds %v, want %v", folder, got, want)
		}
	}
}

func (s suite) getStopsAtItsLimit(t *testing.T) {
	expect(t, s.store.Create(t.Context(), s.root, []byte("12345")), nil)
	_, err := s.store.Get(t.Context(), s.root, 5)
	expect(t, err, nil)
	_, err = s.store.Get(t.Context(), s.root, 4)
	expect(t, err, objects.ErrTooLarge)
}

func (s suite) folderIsNoFile(t *testing.T) {
	at := s.root.Join("file")
	expect(t, s.store.Create(t.Context(), at, []byte("x")), nil)
	s.expectNoFile(t, s.root)
	s.expectNoFile(t, at.Join("below"))
	s.expectFile(t, at, "x")
}

func (s suite) awkwardNamesStayApart(t *testing.T) {
	names := []string{"a b", "a+b", "a%20b", "100%", "名😀", "a=b&c", "...", strings.Repeat("n", 255)}
	for _, name := range names {
		expect(t, s.store.Create(t.Context(), s.root.Join(name), []byte(name)), nil)
	}
	for _, name := range names {
		s.expectFile(t, s.root.Join(name), name)
	}
}

func (s suite) oneOfManyCreatorsWins(t *testing.T) {
	at := s.root.Join("new", "folders", "file")
	results := make([]error, 16)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = s.store.Create(t.Context(), at, []byte(strconv.Itoa(i))) })
	}
	group.Wait()
	winners := 0
	for i, err := range results {
		if err != nil {
			expect(t, err, objects.ErrExists)
			continue
		}
		winners++
		s.expectFile(t, at, strconv.Itoa(i))
	}
	if winners != 1 {
		t.Errorf("%d winners", winners)
	}
}

func (s suite) pathThatParseRefusesIsRefused(t *testing.T) {
	at := s.root.Join(strings.Repeat("folder/", 150) + "file")
	expect(t, s.store.Create(t.Context(), at, nil), objects.ErrUnusable)
	s.expectNoFile(t, at)
}
