package property_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/property"
)

func TestAProblemSaysWhatToWriteInstead(t *testing.T) {
	const table, namespace = property.Table, property.Namespace
	for _, c := range []struct {
		level             property.Level
		name, value, want string
		stopsDeletion     bool
	}{
		{table, "serac.Protected", "true", "the nearest is serac.protected", true},
		{table, "SERAC.protect", "true", "the nearest is serac.protected", true},
		{table, " serac.protected\n", "true", "the nearest is serac.protected", true},
		{table, "serac_protected", "true", "the nearest is serac.protected", true},
		{table, "sreac.protected", "true", "the nearest is serac.protected", true},
		{table, "serac.maintenance.Expire", "false", "the nearest is serac.maintenance.expire", true},
		{table, "serac.maintenance.exipre", "false", "the nearest is serac.maintenance.expire", true},
		{table, "serac." + strings.Repeat("x", 1<<20), "", "is unknown", true},
		{table, "GC.enabled", "false", "the nearest is gc.enabled", true},
		{table, "gcEnabled", "false", "the nearest is gc.enabled", true},
		{table, "gc.enable", "false", "the nearest is gc.enabled", true},
		{table, "history.expire.min-snapshots", "9", "the nearest is history.expire.min-snapshots-to-keep", true},
		{table, "history.expiry.max-snapshot-age-ms", "9", "the nearest is history.expire.max-snapshot-age-ms", true},
		{table, "Scan-Planning-Mode", "server", "the nearest is scan-planning-mode", false},
		{table, "serac.Maintenance", "auto", "the nearest is serac.maintenance", true},
		{table, "serac.maintenance", "true", "use auto or off", true},
		{table, "gc.enabled", "no", "use true or false", true},
		{table, "gc.enabled", "true ", `is "true ": use true or false`, true},
		{table, "serac.protected", "", "use true or false", true},
		{table, "history.expire.max-snapshot-age-ms", "soon", "use a whole number of milliseconds, from 0 up", true},
		{table, "history.expire.max-ref-age-ms", "9223372036854775808", "use a whole number", true},
		{table, "serac.maintenance.compact.min-files", "1", "from 2 to 2147483647", true},
		{table, "write.target-file-size-bytes", "1GB", "of bytes", false},
		{table, "scan-planning-mode", "both", "use server or client", false},
		{namespace, "serac.owns-files", "true", "no effect on a namespace: set it on a table", true},
		{namespace, "scan-planning-mode", "server", "set it on a warehouse or table", false},
		{property.View, "serac.maintenance.expire", "true", "set it on a warehouse, namespace or table", true},
	} {
		problems := property.Problems(c.level, map[string]string{c.name: c.value, "comment": "fine"})
		if len(problems) != 1 || !strings.Contains(problems[0].Text, c.want) || problems[0].StopsDeletion() != c.stopsDeletion || len(problems[0].Text) > 250 {
			t.Errorf("%.50q=%q: got %.300v, want %q", c.name, c.value, problems, c.want)
		}
	}
}

func TestOtherPeoplesPropertiesAreNoProblem(t *testing.T) {
	properties := map[string]string{"serac.protected": "TRUE", "gc.enabled": "False", "scan-planning-mode": "Server"}
	for _, name := range []string{
		"", "owner", "protected", "serac", "seracs", "cdc.enabled", "gcs.enabled", "gc.interval", "history.owner", "engine.hive.enabled",
		"write.delete.target-file-size-bytes", "commit.manifest.min-count-to-merge", "version.history.num-entries",
	} {
		properties[name] = "anything"
	}
	if problems := property.Problems(property.Table, properties); problems != nil {
		t.Error(problems)
	}
}

func TestOnlyWhatAChangeSetsIsANewProblem(t *testing.T) {
	before := map[string]string{"serac.a": "1", "serac.b": "1", "serac.c": "1"}
	problems := property.NewProblems(property.Table, before, map[string]string{"serac.a": "1", "serac.b": "2", "serac.d": ""})
	if len(problems) != 2 || problems[0].Name != "serac.b" || problems[1].Name != "serac.d" {
		t.Error(problems)
	}
}

func TestValuesAreReadWithTheirDefaults(t *testing.T) {
	if d, err := property.ExpireGrace.Duration(nil); d != time.Hour || err != nil {
		t.Error(d, err)
	}
	if d, err := property.MaxRefAge.Duration(nil); d < math.MaxInt64-time.Millisecond || err != nil {
		t.Error(d, err)
	}
	if on, err := property.GCEnabled.Bool(map[string]string{"gc.enabled": "yes"}); on || err == nil || !property.GCEnabled.IsTrue(nil) {
		t.Error(on, err)
	}
	if !property.IsSerac(" Serac .x") || property.IsSerac("seracs.x") {
		t.Error("IsSerac goes by the prefix, in any case and with any spaces")
	}
}

func TestTheNearestLevelSwitchesAJobAndThereItsOwnSwitchWins(t *testing.T) {
	const all, compact, expire = "serac.maintenance", "serac.maintenance.compact", "serac.maintenance.expire"
	for _, c := range []struct {
		levels []map[string]string
		want   string
	}{
		{nil, ""},
		{[]map[string]string{{all: "Auto"}, {"owner": "ops"}}, "compact manifests expire orphans"},
		{[]map[string]string{{all: "auto"}, {all: "OFF"}}, ""},
		{[]map[string]string{{all: "auto"}, {expire: "false"}}, "compact manifests orphans"},
		{[]map[string]string{{all: "auto", expire: "false"}, {}}, "compact manifests orphans"},
		{[]map[string]string{{expire: "false"}, {all: "auto"}}, "compact manifests expire orphans"},
		{[]map[string]string{{expire: "true"}, {all: "off"}}, ""},
		{[]map[string]string{{all: "auto"}, {all: "off", compact: "true"}}, "compact"},
		{[]map[string]string{{compact: "true"}, {all: "off"}, {expire: "true"}}, "expire"},
	} {
		policy := map[string]string{}
		property.Override(policy, map[string]string{property.ExpireGrace.Name: "7"})
		for _, own := range c.levels {
			property.Override(policy, own)
		}
		var on []string
		for _, job := range []string{"compact", "manifests", "expire", "orphans"} {
			if property.Switch(job).IsTrue(policy) {
				on = append(on, job)
			}
		}
		if got := strings.Join(on, " "); got != c.want || policy[property.ExpireGrace.Name] != "7" || property.RebaseAppends.IsTrue(policy) {
			t.Errorf("%v: %q are on by %v, want %q", c.levels, got, policy, c.want)
		}
	}
	if on, err := property.Expire.Bool(map[string]string{all: "yes"}); on || err == nil || !strings.Contains(err.Error(), `serac.maintenance is "yes"`) {
		t.Error(on, err)
	}
}
