//go:build integration

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/state"
)

func (d *deployment) wantCalls(t *testing.T, what, want string) {
	t.Helper()
	var names []string
	for _, call := range d.take() {
		names = append(names, call.name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("%s called %q, want %q", what, got, want)
	}
}

func TestAWarmLoadIsOneCallACommitThreeAndACacheMissOneMore(t *testing.T) {
	for pause, read := range map[time.Duration]string{0: "GetItem", time.Minute: "BatchGetItem"} {
		t.Run(fmt.Sprint(pause, " apart"), func(t *testing.T) {
			d := deploy(t)
			subject := d.newTable(t, 1)
			loader, writer, rival := d.instance(t, "LoadTable"), d.instance(t, "UpdateTable"), d.instance(t, "UpdateTable")
			send := func(f function, request func(*table) (time.Duration, error)) {
				d.wait(pause)
				d.take()
				_, err := request(subject.through(f))
				must(t, err)
			}
			send(loader, (*table).load)
			send(rival, (*table).append)
			send(writer, (*table).append)

			send(writer, (*table).append)
			d.wantCalls(t, "a commit", read+" PUT TransactWriteItems")
			send(rival, (*table).append)
			d.wantCalls(t, "a commit after another instance's", read+" GET PUT TransactWriteItems")
			send(loader, (*table).load)
			d.wantCalls(t, "a load after a commit", read+" GET")
			send(loader, (*table).load)
			d.wantCalls(t, "a load", read)
		})
	}
}

func TestAWarmFunctionWritesNoFileForARevokedCaller(t *testing.T) {
	d := deploy(t)
	subject := d.newTable(t, 1).through(d.instance(t, "UpdateTable"))
	_, err := subject.append()
	must(t, err)
	d.instance(t, "ManageGrants").as(administratorARN).manage(t, "default/revocations", fmt.Sprintf(`{"role":"writers","on":{"namespace":[%q]}}`, d.namespace.name))
	d.wait(state.PolicyLife)
	d.take()
	if _, err := subject.append(); err == nil || !strings.Contains(err.Error(), "ForbiddenException") {
		t.Errorf("the commit got %v", err)
	}
	// It reads the roles and grants again, and records the denial.
	d.wantCalls(t, "the commit", "BatchGetItem Query Query TransactWriteItems")
}
