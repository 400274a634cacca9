//go:build integration

package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/objects"
)

const (
	// Java's defaults: the wait doubles each time, and is lengthened by up to a tenth.
	javaRetries   = 4
	javaFirstWait = 100 * time.Millisecond
	// What an append says of a data file that nobody writes and no catalog opens.
	fileRows, fileBytes = 1000, 71_000
)

// appender is one writer of a shared table. It does what an engine's fast append does, with
// as little CPU as it can, since it shares the cores with the catalog.
type appender struct {
	loads, commits *client
	path           string
	files          objects.Store
	retries        int
	// work is the least time from a load's reply to the commit.
	work time.Duration
	// writesData has each append write a real data file, whose one row is the snapshot's id.
	writesData bool
	// ready, if set, is called before an append's first commit.
	ready  func()
	random *rand.Rand
}

// append returns an error only if something other than the catalog fails. As in Java, a retry
// loads the table again, keeps the snapshot's id and the manifest, and writes a new list.
func (a *appender) append() (outcome, error) {
	p, started := pendingAppend{outcome: outcome{id: 1 + a.random.Int64N(1<<62)}}, time.Now()
	for {
		p.refusal = refusal{}
		if err := a.try(&p); err != nil && !errors.As(err, &p.refusal) {
			return p.outcome, err
		}
		if p.refusal.status != http.StatusConflict || p.tries > a.retries {
			p.ended, p.took = time.Now(), time.Since(started)
			return p.outcome, nil
		}
		wait := javaFirstWait << (p.tries - 1)
		time.Sleep(wait + time.Duration(a.random.Int64N(int64(wait/10))))
	}
}

// pendingAppend is what an append keeps from one try to the next.
type pendingAppend struct {
	outcome
	file     dataFile
	manifest manifest.Listed
	lists    []string
}

func (a *appender) try(p *pendingAppend) error {
	p.tries++
	var base tableHead
	if _, err := a.loads.call(http.MethodGet, a.path, "", scanner(base.scan)); err != nil {
		return err
	}
	due := time.Now().Add(a.work)
	if p.tries == 1 {
		if err := a.writeManifest(base, p); err != nil {
			return err
		}
	}
	list, err := a.writeList(base, p)
	if err != nil {
		return err
	}
	p.lists = append(p.lists, list)
	time.Sleep(time.Until(due))
	if p.tries == 1 && a.ready != nil {
		a.ready()
	}
	sent := time.Now()
	_, err = a.commits.call(http.MethodPost, a.path, commitOf(base, p, list), scanner(func(reply []byte) error {
		// The UUID at the end is enough, and a short text is found much faster.
		if bytes.Contains(reply, []byte(list[len(list)-len(uuid.Nil.String()+".avro"):])) {
			p.lists = p.lists[:len(p.lists)-1]
		}
		return nil
	}))
	p.wait = max(p.wait, time.Since(sent))
	if err != nil {
		return err
	}
	// As Java does, it deletes each list that the table does not name, as after a rebase.
	for _, unused := range p.lists {
		if err := a.delete(unused); err != nil {
			return err
		}
	}
	return nil
}

func dataPath(location string, id int64) string {
	return fmt.Sprintf("%s/data/%d.parquet", location, id)
}

func (a *appender) writeManifest(base tableHead, p *pendingAppend) error {
	p.file = dataFile{Path: dataPath(base.location, p.id), Format: "PARQUET", Rows: fileRows, Bytes: fileBytes}
	if a.writesData {
		data, err := parquetOf(p.id)
		if err != nil {
			return err
		}
		p.file.Rows, p.file.Bytes = 1, int64(len(data))
		if err := a.write(p.file.Path, data); err != nil {
			return err
		}
	}
	content, err := manifestOf(p.id, p.file)
	if err != nil {
		return err
	}
	p.manifest = manifest.Listed{
		Path: fmt.Sprintf("%s/metadata/%s-m0.avro", base.location, uuid.NewString()), Length: int64(len(content)), AddedBy: p.id, Partitions: &[]manifest.Summary{},
		AddedFiles: new(int32(1)), ExistingFiles: new(int32), DeletedFiles: new(int32),
		AddedRows: new(p.file.Rows), ExistingRows: new(int64), DeletedRows: new(int64),
	}
	return a.write(p.manifest.Path, content)
}

// writeList returns the location of a list with the new manifest and those of the current snapshot.
func (a *appender) writeList(base tableHead, p *pendingAppend) (location string, err error) {
	var parent []byte
	if base.current.List != "" {
		parent, err = a.read(base.current.List)
	}
	if err != nil {
		return "", err
	}
	p.manifest.SequenceNumber, p.manifest.MinSequenceNumber = base.sequence+1, base.sequence+1
	content, err := listOf(p.manifest, base.currentID(), parent)
	if err != nil {
		return "", err
	}
	location = fmt.Sprintf("%s/metadata/snap-%d-%d-%s.avro", base.location, p.id, p.tries, uuid.NewString())
	return location, a.write(location, content)
}

func commitOf(base tableHead, p *pendingAppend, list string) string {
	parent, totals := "", base.current.Summary
	if base.current.List != "" {
		parent = `"parent-snapshot-id":` + base.currentID() + ","
	}
	snapshot := fmt.Sprintf(`{"sequence-number":%d,"snapshot-id":%d,%s"timestamp-ms":%d,"manifest-list":%q,"schema-id":0,`+
		`"summary":{"operation":"append","added-data-files":"1","added-records":"%d","added-files-size":"%d",`+
		`"total-data-files":"%d","total-records":"%d","total-files-size":"%d",`+
		`"total-delete-files":"0","total-position-deletes":"0","total-equality-deletes":"0"}}`,
		base.sequence+1, p.id, parent, time.Now().UnixMilli(), list, p.file.Rows, p.file.Bytes, totals.Files+1, totals.Rows+p.file.Rows, totals.Bytes+p.file.Bytes)
	return fmt.Sprintf(`{"requirements":[{"type":"assert-table-uuid","uuid":%q},{"type":"assert-ref-snapshot-id","ref":"main","snapshot-id":%s}],`+
		`"updates":[{"action":"add-snapshot","snapshot":%s},{"action":"set-snapshot-ref","ref-name":"main","type":"branch","snapshot-id":%d}]}`,
		base.uuid, base.currentID(), snapshot, p.id)
}

func (a *appender) read(path string) ([]byte, error) {
	at, err := objects.Parse(path)
	if err != nil {
		return nil, err
	}
	return a.files.Get(interrupted, at, manifest.MaxBytes)
}

func (a *appender) write(path string, content []byte) error {
	at, err := objects.Parse(path)
	if err != nil {
		return err
	}
	return a.files.Create(interrupted, at, content)
}

func (a *appender) delete(path string) error {
	at, err := objects.Parse(path)
	if err != nil {
		return err
	}
	return a.files.Delete(interrupted, at)
}

// unsynced writes local files as engines do, without waiting for the disk.
type unsynced struct{ objects.Files }

func (unsynced) Create(_ context.Context, at objects.Location, content []byte) error {
	path := "/" + at.Path
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

func (unsynced) Delete(_ context.Context, at objects.Location) error { return os.Remove("/" + at.Path) }
