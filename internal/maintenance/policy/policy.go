// Package policy reads a table's maintenance policy, and applies it to the table's metadata.
//
// It does no I/O and links no job, so the API judges a table's health by the very rules
// that the jobs follow.
//
// It may import the ground.
package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

// Compaction tunes the job "compact".
type Compaction struct {
	// TargetBytes is the least of the table's target file size, SliceBytes and maxTargetBytes.
	TargetBytes, SliceBytes int64
	MinFiles, BusyFiles     int64
	Quiet                   time.Duration
}

// ReadCompaction names every property that has a bad value.
func ReadCompaction(properties map[string]string) (c Compaction, _ error) {
	var errs [5]error
	c.TargetBytes, errs[0] = property.TargetFileSize.Number(properties)
	c.SliceBytes, errs[1] = property.CompactSlice.Number(properties)
	c.MinFiles, errs[2] = property.CompactMinFiles.Number(properties)
	c.BusyFiles, errs[3] = property.CompactBusyFiles.Number(properties)
	c.Quiet, errs[4] = property.CompactQuiet.Duration(properties)
	c.TargetBytes = min(c.TargetBytes, c.SliceBytes, maxTargetBytes)
	return c, errors.Join(errs[:]...)
}

const (
	// maxTargetBytes keeps a file that overshoots its target within the 5 GB that one request can put on S3.
	maxTargetBytes = 2 << 30
	// HeavyDeleteShare is the part of a data file's rows that must be deleted for the file to be rewritten, whatever its size.
	HeavyDeleteShare = 0.1
	// ManyDeleteFiles is the number of delete files at which opening them starts to show in a scan.
	ManyDeleteFiles = 10
)

// SmallLimit is the size below which Iceberg takes a file to be worth merging.
func SmallLimit(target int64) int64 { return target - target/4 }

// IsSmall reports whether a file is worth merging.
func IsSmall(size, target int64) bool { return size < SmallLimit(target) }

// WhyNotCompact says why the data files of a table cannot be rewritten, or "" if they can.
func WhyNotCompact(table *metadata.Table) string {
	if table.Encrypted() {
		return "the table is encrypted"
	}
	properties := table.Properties()
	if format, set := properties["write.format.default"]; set && !strings.EqualFold(format, "parquet") {
		return fmt.Sprintf("the table's write.format.default is %.40q, and only Parquet is written", format)
	}
	codec, set := properties["write.parquet.compression-codec"]
	codec = strings.ToLower(strings.TrimSpace(codec))
	if set && !slices.Contains([]string{"zstd", "gzip", "snappy", "brotli", "lz4", "lz4_raw", "uncompressed"}, codec) {
		return fmt.Sprintf("the table's write.parquet.compression-codec is %.40q, which is not written", codec)
	}
	return ""
}

// WhyNotWalk says why no job can learn which files a table uses, or "" if one can.
func WhyNotWalk(table *metadata.Table) string {
	if table.Encrypted() {
		return "the table is encrypted, so its manifests cannot be read"
	}
	return ""
}
