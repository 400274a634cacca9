package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/metadata"
)

const (
	// defaultSliceBytes keeps a slice's input, output and row group within a function of 1 GB.
	defaultSliceBytes = 128 << 20
	// maxSliceBytes is below what one request can put on S3.
	maxSliceBytes = 1 << 30
	// icebergTargetBytes is Iceberg's default.
	icebergTargetBytes = 512 << 20
)

// Compaction tunes the job "compact".
type Compaction struct {
	// TargetBytes is the table's target file size, or SliceBytes if that is less.
	TargetBytes, SliceBytes int64
	MinFiles, BusyFiles     int64
	Quiet                   time.Duration
}

// ReadCompaction names every property that has a bad value.
func ReadCompaction(policy map[string]string) (Compaction, error) {
	const prefix = Prefix + "compact."
	var failures []error
	read := func(name string, usual, least, most int64) int64 {
		n, err := Number(policy, name, usual, least, most)
		failures = append(failures, err)
		return n
	}
	c := Compaction{
		TargetBytes: read("write.target-file-size-bytes", icebergTargetBytes, 1, math.MaxInt64),
		SliceBytes:  read(prefix+"slice-bytes", defaultSliceBytes, 1, maxSliceBytes),
		MinFiles:    read(prefix+"min-files", 5, 2, math.MaxInt32),
		BusyFiles:   read(prefix+"busy-files", 100, 2, math.MaxInt32),
		Quiet:       time.Duration(read(prefix+"quiet-ms", 600_000, 0, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond,
	}
	c.TargetBytes = min(c.TargetBytes, c.SliceBytes)
	return c, errors.Join(failures...)
}

// IsSmall is Iceberg's rule for a file that is worth merging.
func IsSmall(size, target int64) bool { return size < target-target/4 }

// WhyNotRewrite says why neither data files nor manifests of a table can be rewritten, or "" if they can.
func WhyNotRewrite(table *metadata.Table) string {
	switch {
	case table.Encrypted():
		return "the table is encrypted"
	case table.FormatVersion() > 2:
		return fmt.Sprintf("the table has format version %d, whose row lineage a rewrite would not keep", table.FormatVersion())
	}
	return ""
}

// WhyNotEncode says why data files cannot be written as a table's properties ask, or "" if they can.
func WhyNotEncode(properties map[string]string) string {
	if format, set := properties["write.format.default"]; set && !strings.EqualFold(format, "parquet") {
		return fmt.Sprintf("the table's write.format.default is %.40q, and only Parquet is written", format)
	}
	codec, set := properties["write.parquet.compression-codec"]
	if codec = strings.ToLower(codec); set && !slices.Contains([]string{"zstd", "gzip", "snappy", "brotli", "uncompressed"}, codec) {
		return fmt.Sprintf("the table's write.parquet.compression-codec is %.40q, which is not written", codec)
	}
	return ""
}
