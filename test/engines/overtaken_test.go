//go:build engines

package engines_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// slowLane leads to the shared catalog, and can make a commit stale on its way there.
type slowLane struct {
	catalog
	mu        sync.Mutex
	meanwhile func()
	statuses  []int
}

func newSlowLane(t testing.TB) *slowLane {
	lane := &slowLane{catalog: served(t)}
	to, err := url.Parse(lane.URI)
	check(t, err)
	isCommit := func(r *http.Request) bool {
		return r.Method == http.MethodPost && (strings.Contains(r.URL.Path, "/tables/") && !strings.HasSuffix(r.URL.Path, "/metrics") ||
			strings.HasSuffix(r.URL.Path, "/transactions/commit"))
	}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(to)
			lane.mu.Lock()
			defer lane.mu.Unlock()
			if isCommit(r.In) && lane.meanwhile != nil {
				lane.meanwhile()
				lane.meanwhile = nil
			}
		},
		ModifyResponse: func(reply *http.Response) error {
			lane.mu.Lock()
			defer lane.mu.Unlock()
			if isCommit(reply.Request) {
				lane.statuses = append(lane.statuses, reply.StatusCode)
			}
			return nil
		},
	})
	t.Cleanup(server.Close)
	lane.URI = server.URL
	return lane
}

// overtake holds the first commit of slow while another engine runs a statement. It returns the answers to slow's commits.
func (l *slowLane) overtake(t testing.TB, slow func(), other *shell, statement string) []int {
	l.mu.Lock()
	l.statuses, l.meanwhile = nil, func() {
		if _, err := other.try("sql", statement); err != nil {
			t.Error(err)
		}
	}
	l.mu.Unlock()
	slow()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.statuses
}

func TestOvertakenInsertsAreRebasedAndAStreamIsNot(t *testing.T) {
	lane := newSlowLane(t)
	spark, duck, slowDuck := sparkIn(t, lane.catalog, "overtaken"), sharedDuckDB(t), duckDB(t, lane.catalog)
	const create = "CREATE TABLE %s (id bigint) TBLPROPERTIES ('format-version' = '%d', 'serac.commit.rebase-appends' = 'true')"
	rebased := func(table string) string {
		return "SELECT count(summary['serac.rebased-from']) FROM overtaken." + table + ".snapshots"
	}

	for version := 2; version <= 3; version++ {
		table := fmt.Sprint("v", version)
		t.Run(table, func(t *testing.T) {
			insert := "INSERT INTO serac.overtaken." + table + " VALUES "
			spark.sql(t, fmt.Sprintf(create, table, version))
			equal(t, []int{http.StatusOK}, lane.overtake(t, func() { spark.sql(t, "INSERT INTO "+table+" VALUES (2), (3)") }, duck, insert+"(0), (1)"))
			statuses := lane.overtake(t, func() { slowDuck.sql(t, insert+"(5), (6)") }, duck, insert+"(4)")
			equal(t, []int{http.StatusNoContent}, statuses)

			rows := []string{"0", "1", "2", "3", "4", "5", "6"}
			spark.want(t, rebased(table), "2")
			spark.want(t, "SELECT id FROM "+table, rows...)
			duck.want(t, "FROM serac.overtaken."+table, rows...)
			if version == 3 {
				spark.want(t, "SELECT id FROM v3 WHERE _row_id = id", rows...)
			}
		})
	}

	t.Run("stream", func(t *testing.T) {
		inbox := t.TempDir()
		check(t, os.WriteFile(filepath.Join(inbox, "batch"), []byte(`{"id":1}`), 0o600))
		spark.sql(t, fmt.Sprintf(create, "streamed", 2))
		checkpoint := t.TempDir()
		t.Cleanup(func() { spark.call(t, "stop_streams") })
		statuses := lane.overtake(t, func() {
			spark.call(t, "stream", inbox, "id bigint", checkpoint, "streamed")
			spark.call(t, "drain")
		}, duck, "INSERT INTO serac.overtaken.streamed VALUES (0)")

		equal(t, []int{http.StatusConflict, http.StatusOK}, statuses)
		spark.want(t, rebased("streamed"), "0")
		spark.want(t, "SELECT id FROM streamed", "0", "1")
	})
}
