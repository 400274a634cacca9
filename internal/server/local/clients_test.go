package local

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// watchedBody counts what the API has read.
type watchedBody struct {
	io.ReadCloser
	read *atomic.Int64
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read.Add(int64(n))
	return n, err
}

// withStalledUpload returns a catalog whose room is taken by an upload that lacks its last byte.
func withStalledUpload(t *testing.T, l limits) (served, wire) {
	const size = 1 << 20
	l.uploadBytes = size
	api := localCatalog(t)
	var read atomic.Int64
	s := start(t, Door{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = watchedBody{r.Body, &read}
		api.ServeHTTP(w, r)
	}), l)
	stalled := s.dial().begin("POST", namespaces, size).send(padded("stalled", size-1))
	rig.Eventually(t, "the upload has been read", func() bool { return read.Load() == size-1 })
	return s, stalled
}

func TestAnUploadWithoutRoomIsToldToComeBackAndASmallOneNeedsNone(t *testing.T) {
	l := patient()
	l.roomWait = 0
	s, slow := withStalledUpload(t, l)
	s.CreateNamespace("small").Is(200)
	const size = 15 << 20
	refused := s.dial().begin("POST", namespaces, size).send(padded("large", size)).head(429)
	_ = refused.Body.Close()
	if refused.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	const start = "POST " + namespaces + " HTTP/1.1\r\nHost: localhost\r\n"
	s.dial().send(start+"Transfer-Encoding: chunked\r\n\r\n20000\r\n"+padded("large", 0x20000)+"\r\n0\r\n\r\n").gets(429, "Nothing was changed")
	s.dial().send(start+"Content-Encoding: gzip\r\nContent-Length: 9000\r\n\r\n"+strings.Repeat("x", 9000)).gets(429, "Nothing was changed")
	s.Head("namespaces/large").Is(404)

	slow.send(" ").gets(200, "stalled")
	s.Post("namespaces", padded("large", size)).Is(200)
}

func TestAStalledUploadGivesWayToOneThatNeedsItsRoom(t *testing.T) {
	l := patient()
	l.stalledAfter = 0
	s, stalled := withStalledUpload(t, l)
	s.Post("namespaces", padded("large", 1<<20)).Is(200)
	stalled.send(" ").gets(429, "Nothing was changed")
	s.Head("namespaces/stalled").Is(404)
}

func TestAnUploadThatNeverEndsIsRefused(t *testing.T) {
	l := patient()
	l.uploadTime = time.Millisecond
	s := start(t, Door{}, localCatalog(t), l)
	if !s.dial().begin("POST", namespaces, 100).gets(408, "Nothing was changed") {
		t.Error("the rest of the body would be read as another request")
	}
}

func TestAClientThatSendsEverythingBeforeItReadsGetsItsRefusal(t *testing.T) {
	s := start(t, Door{}, localCatalog(t), patient())
	body := padded("db", 3*rest.MaxRequestBytes)
	s.dial().begin("POST", namespaces, len(body)).send(body).gets(400, "larger than 16777216 bytes")
	s.dial().begin("POST", "/v1/misspelt/namespaces", len(body)).send(body).gets(404, "NoSuchWarehouse")
	const start = "POST " + namespaces + " HTTP/1.1\r\nHost: localhost\r\n"
	s.dial().send(start+"Transfer-Encoding: chunked\r\n\r\n3000000\r\n").send(body).send("\r\n0\r\n\r\n").gets(400, "larger than")
	s.dial().send(start+"Expect: 100-continue\r\nContent-Length: 20000000\r\n\r\n").gets(400, "larger than")
}

func TestIdleAndStalledConnectionsGiveWayAndOneAtWorkDoesNot(t *testing.T) {
	l := patient()
	l.connections, l.stalledAfter = 5, 0
	var holding atomic.Bool
	writing, resume := make(chan struct{}), make(chan struct{})
	s := start(t, Door{}, localCatalog(t, func(config *state.Config) {
		config.Store = heldStore{config.Store, func() {
			if holding.CompareAndSwap(true, false) {
				close(writing)
				<-resume
			}
		}}
	}), l)
	holding.Store(true)
	working := s.dial().begin("POST", namespaces, 30).send(padded("working", 30))
	<-writing

	// No time-out ends the uploads, so only the limit can.
	const rounds = 20
	var ended atomic.Int64
	for range rounds {
		s.dial()
		s.dial().send("GET /v1/con")
		upload := s.dial().begin("POST", namespaces, 100)
		go func() {
			if _, err := io.Copy(io.Discard, upload); !errors.Is(err, os.ErrDeadlineExceeded) {
				ended.Add(1)
			}
		}()
	}
	s.dial().begin("POST", namespaces, 30).send(padded("small", 30)).gets(200, "small")
	rig.Eventually(t, "the uploads past the limit are gone", func() bool { return ended.Load() >= int64(rounds-l.connections) })
	close(resume)
	working.gets(200, "working")
}

func TestAConnectionIsKeptAliveUnlessTheServerIsFull(t *testing.T) {
	l := patient()
	l.connections = 2
	s := start(t, Door{}, localCatalog(t), l)
	first := s.dial()
	if first.begin("POST", namespaces, 30).send(padded("db", 30)).gets(200, "db") || first.begin("GET", namespaces, 0).gets(200, "db") {
		t.Error("a connection was closed although there is room")
	}
	if !s.dial().begin("GET", namespaces, 0).gets(200, "db") {
		t.Error("the last place was kept for an idle connection")
	}
}

type heldStore struct {
	store.Store
	hold func()
}

func (s heldStore) Write(ctx context.Context, tx store.Transaction) error {
	s.hold()
	return s.Store.Write(ctx, tx)
}

// withLargeTables returns a catalog of the tables a and b, with room for the reply of only one.
func withLargeTables(t *testing.T, l limits) served {
	l.replyBytes = 1 << 20
	api := localCatalog(t)
	direct := &rig.Client{T: t, Handler: api, Caller: auth.Caller{Principal: LocalPrincipal}, Budget: never, Header: http.Header{}}
	direct.CreateNamespace("db").Is(200)
	for _, name := range []string{"a", "b"} {
		direct.CreateTable("db", name, rig.Object{"properties": rig.Object{"k": strings.Repeat("v", 1<<20)}}).Is(200)
	}
	return start(t, Door{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The kernel would otherwise take the whole reply off the server's hands.
		_ = r.Context().Value(clientKey{}).(*client).conn.(*net.TCPConn).SetWriteBuffer(32 << 10)
		api.ServeHTTP(w, r)
	}), l)
}

// withStalledReader gives that room to a reader of a.
func withStalledReader(t *testing.T, l limits) (served, *http.Response) {
	s := withLargeTables(t, l)
	return s, s.dial().begin("GET", namespaces+"/db/tables/a", 0).head(200)
}

func TestALargeReadWithoutRoomIsRefusedButNeverAChangeThatWasMade(t *testing.T) {
	s, slow := withStalledReader(t, patient())
	defer slow.Body.Close()
	s.Get(rig.TablePath("db", "b")).Fails(503, "ServiceUnavailableException", "no room")
	s.Get(rig.TablePath("db", "a")).Is(200)
	s.Get("namespaces").Is(200)
	s.Post(rig.TablePath("db", "b"), rig.Updates(rig.SetProperty("small", "commit"))).Is(200)
	_, err := io.Copy(io.Discard, slow.Body)
	rig.Must(t, err)
	rig.Eventually(t, "the room is free", func() bool { return s.Get(rig.TablePath("db", "b")).Status == 200 })
}

func TestAStalledReaderGivesWayToOneThatNeedsItsRoom(t *testing.T) {
	l := patient()
	l.stalledAfter = 0
	s, stalled := withStalledReader(t, l)
	defer stalled.Body.Close()
	rig.Eventually(t, "the reader has given way", func() bool { return s.Get(rig.TablePath("db", "b")).Status == 200 })
	if _, err := io.Copy(io.Discard, stalled.Body); err == nil {
		t.Error("the stalled reply was kept")
	}
}

const smallCommit = `{"requirements":[],"updates":[{"action":"set-properties","updates":{"small":"commit"}}]}`

func (w wire) commitToA() *http.Response {
	w.t.Helper()
	return w.begin("POST", namespaces+"/db/tables/a", len(smallCommit)).send(smallCommit).head(200)
}

func TestTheReplyToACommitGivesNoWayToAReadOrAConnection(t *testing.T) {
	l := patient()
	l.connections, l.stalledAfter = 3, 0
	s := withLargeTables(t, l)
	committer := s.dial()
	reply := committer.commitToA()
	defer reply.Body.Close()
	for range 20 {
		s.dial()
		s.dial().begin("GET", namespaces+"/db/tables/b", 0).gets(503, "no room")
	}
	_, err := io.Copy(io.Discard, reply.Body)
	rig.Must(t, err)

	// With its reply read, it is idle like any other.
	var ended atomic.Bool
	go func() {
		_, err := committer.replies.ReadByte()
		ended.Store(!errors.Is(err, os.ErrDeadlineExceeded))
	}()
	rig.Eventually(t, "the idle connection has given way", func() bool { s.dial(); return ended.Load() })
}

func TestTheReplyToACommitGivesWayOnceItsClientIsGone(t *testing.T) {
	l := patient()
	l.goneAfter = 0
	s := withLargeTables(t, l)
	defer s.dial().commitToA().Body.Close()
	rig.Eventually(t, "the reply has given way", func() bool { return s.Get(rig.TablePath("db", "b")).Status == 200 })
}

func TestACallerWithoutATokenTakesNoRoom(t *testing.T) {
	l := patient()
	l.stalledAfter = 0
	s, slow := withStalledUpload(t, l)
	const start = "POST " + rest.TokensPath + " HTTP/1.1\r\nHost: localhost\r\n"
	s.dial().send(start+"Content-Encoding: gzip\r\nContent-Length: 9000\r\n\r\n"+strings.Repeat("x", 9000)).gets(400, "gzipped")
	s.dial().send(start+"Transfer-Encoding: chunked\r\n\r\n30000\r\n"+strings.Repeat("x", 0x30000)+"\r\n0\r\n\r\n").gets(400, "larger than")
	slow.send(" ").gets(200, "stalled")
}
