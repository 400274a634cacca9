package property

import (
	"math"
	"strconv"
	"time"
)

const (
	// Prefix starts the properties that are Serac's own.
	Prefix = "serac."
	// maintenancePrefix, followed by a job's name, is the job's switch.
	maintenancePrefix = Prefix + "maintenance."
	retentionPrefix   = "history.expire."

	day     = 24 * time.Hour
	forever = math.MaxInt64
)

// Protection, custody and commits.
var (
	Protected = define(Property{
		Name: Prefix + "protected", Type: Boolean, Default: "false", Levels: Warehouse | Namespace | Table | View | Function,
		Meaning: "Refuses to drop the object, or anything inside it",
	})
	OwnsFiles = define(Property{
		Name: Prefix + "owns-files", Type: Boolean, Default: "false", Levels: Table,
		Meaning: "Lets Serac delete files of a table that was registered, imported or exported",
	})
	RebaseAppends = define(Property{
		Name: Prefix + "commit.rebase-appends", Type: Boolean, Default: "false", Levels: policy,
		Meaning: "Puts a stale append on top of those that came first, in place of a conflict",
	})
)

// The maintenance jobs.
var (
	Maintenance = define(Property{
		Name: Prefix + "maintenance", Type: Choice, Choices: []string{auto, "off"}, Default: "off", Levels: policy,
		Meaning: "`auto` switches on all four jobs, two of which delete files",
	})
	// The default lets a stream leave enough small files to be worth a run.
	Interval = define(Property{
		Name: maintenancePrefix + "interval-ms", Type: Milliseconds, Most: (365 * day).Milliseconds(), Default: ms(5 * time.Minute), Levels: policy,
		Meaning: "The least time from one scheduled run of a table to the next",
	})
	Compact         = defineSwitch("compact", "rewrites small or heavily deleted data files")
	CompactMinFiles = define(Property{
		Name: maintenancePrefix + "compact.min-files", Type: Count, Least: 2, Most: math.MaxInt32, Default: "5", Levels: policy,
		Meaning: "A partition is compacted once it has this many small files and delete files",
	})
	CompactBusyFiles = define(Property{
		Name: maintenancePrefix + "compact.busy-files", Type: Count, Least: 2, Most: math.MaxInt32, Default: "100", Levels: policy,
		Meaning: "With this many, a partition is compacted although it is being written",
	})
	CompactQuiet = define(Property{
		Name: maintenancePrefix + "compact.quiet-ms", Type: Milliseconds, Most: forever, Default: ms(10 * time.Minute), Levels: policy,
		Meaning: "How long a scheduled compaction leaves a partition alone after a write",
	})
	// The default is what a function sorts well within a run, and within its 10 GB of disk.
	CompactSlice = define(Property{
		Name: maintenancePrefix + "compact.slice-bytes", Type: Bytes, Least: 1, Most: 1 << 40, Default: mib(4096), Levels: policy,
		Meaning: "The most input that is sorted together, or that goes into one new data file",
	})
	CompactZOrder = define(Property{
		Name: maintenancePrefix + "compact.z-order", Type: Columns, Levels: Table,
		Meaning: "Clusters compacted rows by these columns at once, in place of the table's sort order",
	})
	Manifests         = defineSwitch("manifests", "merges small manifests")
	ManifestsMinFiles = define(Property{
		Name: maintenancePrefix + "manifests.min-files", Type: Count, Least: 2, Most: math.MaxInt32, Default: "20", Levels: policy,
		Meaning: "A partition spec's small manifests are merged once there are this many",
	})
	Expire = defineSwitch("expire", "removes old snapshots, and the files that only they used")
	// The default outlasts most queries that began on a snapshot before it expired.
	ExpireGrace = define(Property{
		Name: maintenancePrefix + "expire.grace-ms", Type: Milliseconds, Most: forever, Default: ms(time.Hour), Levels: policy,
		Meaning: "How long files stay after their snapshot has expired",
	})
	Orphans = defineSwitch("orphans", "deletes old files which no metadata names")
	// The least is Spark's too. A write can take hours from its first file to its commit.
	OrphansMinAge = define(Property{
		Name: maintenancePrefix + "orphans.min-age-ms", Type: Milliseconds, Least: day.Milliseconds(), Most: forever, Default: ms(3 * day), Levels: policy,
		Meaning: "A younger file is never taken for an orphan",
	})
	// The default spares a busy table a listing and a walk after every commit.
	OrphansInterval = define(Property{
		Name: maintenancePrefix + "orphans.interval-ms", Type: Milliseconds, Least: time.Minute.Milliseconds(), Most: forever, Default: ms(day), Levels: policy,
		Meaning: "The least time between scheduled searches for orphans",
	})
)

// Iceberg's own, with its defaults.
var (
	GCEnabled = define(Property{
		Name: "gc.enabled", Type: Boolean, Default: "true", Levels: policy, Guard: true,
		Meaning: "While it is false, Serac deletes no file of the table",
	})
	MaxSnapshotAge = define(Property{
		Name: retentionPrefix + "max-snapshot-age-ms", Type: Milliseconds, Most: forever, Default: ms(5 * day), Levels: policy, Guard: true,
		Meaning: "A branch keeps its snapshots up to this age",
	})
	MinSnapshots = define(Property{
		Name: retentionPrefix + "min-snapshots-to-keep", Type: Count, Least: 1, Most: forever, Default: "1", Levels: policy, Guard: true,
		Meaning: "A branch keeps this many snapshots, whatever their age",
	})
	MaxRefAge = define(Property{
		Name: retentionPrefix + "max-ref-age-ms", Type: Milliseconds, Most: forever, Default: strconv.FormatInt(forever, 10), Levels: policy, Guard: true,
		Meaning: "A tag, or a branch other than `main`, goes once its snapshot is older",
	})
	TargetFileSize = define(Property{
		Name: "write.target-file-size-bytes", Type: Bytes, Least: 1, Most: forever, Default: mib(512), Levels: policy,
		Meaning: "The size that compaction aims for, unless a slice is smaller",
	})
	TargetManifestSize = define(Property{
		Name: "commit.manifest.target-size-bytes", Type: Bytes, Least: 1, Most: forever, Default: mib(8), Levels: Table,
		Meaning: "The size that merged manifests aim for; Serac writes none above 64 MiB",
	})
	DeleteAfterCommit = define(Property{
		Name: "write.metadata.delete-after-commit.enabled", Type: Boolean, Default: "false", Levels: Table,
		Meaning: "A commit deletes the metadata files that it pushes out of the table's log",
	})
	PreviousVersions = define(Property{
		Name: "write.metadata.previous-versions-max", Type: Count, Least: math.MinInt32, Most: math.MaxInt32, Default: "100", Levels: Table,
		Meaning: "How many earlier metadata files that log lists; it keeps one at least",
	})
	PlanningMode = define(Property{
		Name: "scan-planning-mode", Type: Choice, Choices: []string{"server", "client"}, Levels: Warehouse | Table,
		Meaning: "Tells clients who plans their scans",
	})
)

func defineSwitch(job, does string) *Property {
	return define(Property{Name: maintenancePrefix + job, Type: Boolean, Default: "false", Levels: policy, Meaning: "Switches on the job that " + does, isJobSwitch: true})
}

func ms(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

func mib(n int64) string { return strconv.FormatInt(n<<20, 10) }
