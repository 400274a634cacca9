// Command floor is a bare HTTP handler that writes, syncs and sends a table's bytes, and
// does nothing else. The benchmark holds Serac's loads and commits against it.
//
// PUT /v1/table sets the bytes. GET sends them from memory. POST reads a request, puts the
// bytes on disk as a new file, puts that file's name on disk as the pointer, and sends them.
// It serves one client, which sends one request at a time.
//
// It may import only the ground.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/serac-catalog/serac/internal/objects/durable"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: floor FOLDER")
	}
	log.Fatal(serve(os.Args[1]))
}

func serve(folder string) error {
	pointer, err := os.Create(filepath.Join(folder, "pointer"))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	t := &table{folder: folder, pointer: pointer}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/config", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	mux.Handle("PUT /v1/table", t.sendAfter(t.set))
	mux.Handle("GET /v1/table", t.sendAfter(func(io.Reader) error { return nil }))
	mux.Handle("POST /v1/table", t.sendAfter(t.commit))
	fmt.Printf("http://%s\n", listener.Addr())
	return (&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

type table struct {
	folder  string
	pointer *os.File
	version int
	content []byte
}

// sendAfter returns a handler that gives step the request's body, and then sends the table.
func (t *table) sendAfter(step func(body io.Reader) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := step(r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(t.content)))
		_, _ = w.Write(t.content)
	}
}

func (t *table) set(body io.Reader) (err error) {
	t.content, err = io.ReadAll(body)
	return err
}

// commit makes three syncs: of the file, of the folder that holds its name, and of the pointer.
func (t *table) commit(body io.Reader) error {
	if _, err := io.Copy(io.Discard, body); err != nil {
		return err
	}
	t.version++
	name := fmt.Sprintf("%09d.metadata.json", t.version)
	file, err := os.Create(filepath.Join(t.folder, name))
	if err != nil {
		return err
	}
	if err := errors.Join(durable.Write(file, t.content), file.Close(), durable.SyncDir(t.folder)); err != nil {
		return err
	}
	if _, err := t.pointer.WriteAt([]byte(name), 0); err != nil {
		return err
	}
	return t.pointer.Sync()
}
