package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	parquetschema "github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

const (
	// maxGroupBytes is half of Iceberg's default, as a row group is held in memory.
	maxGroupBytes = 64 << 20
	// The encoder holds each column's page and dictionary several times over, so a table's columns share
	// these amounts. Below minShareBytes, a page would compress badly.
	allPagesBytes, allDictionariesBytes, minShareBytes = 8 << 20, 24 << 20, 8 << 10
)

// Format is how one table's data files are written. It is safe for concurrent use.
type Format struct {
	schema *iceberg.Schema
	// inFile has the names that Avro allows, as Java's files do.
	inFile   *arrow.Schema
	stored   *parquetschema.Schema
	encoding *parquet.WriterProperties
	// A row group ends at groupBytes, or once its values took decodedGroupBytes in memory.
	groupBytes, decodedGroupBytes int64
	columns                       []leafColumn
}

// leafColumn is one of Parquet's columns.
type leafColumn struct {
	id       int
	kind     iceberg.Type
	physical parquet.Type
	// length is that of a fixed-length value.
	length int
	mode   metricsMode
}

// metricsMode says what a manifest tells of a column.
type metricsMode struct {
	counts bool
	// boundLength is where strings and binary values are cut. It is 0 for no bounds.
	boundLength int
}

// NewFormat reads a table's write.parquet.* and write.metadata.metrics.* properties. Its error names those with bad values.
// targetBytes is the size that files are meant to have.
func NewFormat(schema *iceberg.Schema, properties map[string]string, targetBytes int64) (_ *Format, err error) {
	defer encoderPanic(&err)
	named := map[string]bool{}
	for _, field := range schema.Fields() {
		if named[field.Name] { // A table's own names differ, so one is a column of row lineage.
			return nil, fmt.Errorf("the column %q has a name that format 3 reserves; rename it", field.Name)
		}
		named[field.Name] = true
	}
	sanitized, err := iceberg.SanitizeColumnNames(schema)
	if err != nil {
		return nil, err
	}
	inFile, err := ArrowSchema(sanitized)
	if err != nil {
		return nil, err
	}
	inFile = arrow.NewSchema(knownFields(inFile.Fields()), nil)
	p := &writeProperties{values: properties}
	options := p.fileOptions()
	stored, err := pqarrow.ToParquet(inFile, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	f := &Format{schema: schema, inFile: inFile, stored: stored, groupBytes: min(maxGroupBytes, p.size("write.parquet.row-group-size-bytes", maxGroupBytes))}
	// A writer's Size lags by up to a row group, so a file should have a few.
	f.decodedGroupBytes = min(maxDecodedGroupBytes, max(targetBytes/2, minDecodedGroupBytes))
	share := func(all int64) int64 { return max(minShareBytes, all/int64(max(1, stored.NumColumns()))) }
	options = append(options,
		parquet.WithDataPageSize(min(p.size("write.parquet.page-size-bytes", 1<<20), share(allPagesBytes))),
		parquet.WithDictionaryPageSizeLimit(min(p.size("write.parquet.dict-size-bytes", 2<<20), share(allDictionariesBytes))))
	usual := p.mode("write.metadata.metrics.default", metricsMode{counts: true, boundLength: 16})
	dictionaries := p.flag("parquet.enable.dictionary", true)
	for i := range stored.NumColumns() {
		column := stored.Column(i)
		id, path := int(column.SchemaNode().FieldID()), column.Path()
		name, _ := schema.FindColumnName(id)
		kind, _ := schema.FindTypeByID(id)
		mode := p.mode("write.metadata.metrics.column."+name, usual)
		mode.counts = mode.counts && id != noID // A manifest says nothing of a variant.
		if column.MaxRepetitionLevel() > 0 || !isOrdered(kind) {
			mode.boundLength = 0 // No filter applies to what is in a list or a map, and WKB has no order.
		}
		f.columns = append(f.columns, leafColumn{id, kind, column.PhysicalType(), column.TypeLength(), mode})
		options = append(options,
			parquet.WithBloomFilterEnabledFor(path, p.flag("write.parquet.bloom-filter-enabled.column."+name, false)),
			parquet.WithDictionaryFor(path, p.flag("write.parquet.dict-encoding-enabled.column."+name, dictionaries)),
			// A dictionary of values that never repeat would double the column's size.
			parquet.WithDictionaryCostFallbackFor(path, true))
	}
	f.encoding = parquet.NewWriterProperties(options...)
	return f, p.err
}

// writeProperties reads a table's properties, whatever their letter case and surrounding spaces, and collects the errors.
type writeProperties struct {
	values map[string]string
	err    error
}

// fileOptions has Java's defaults, but for zstd's level. Every engine reads version 1 pages.
func (p *writeProperties) fileOptions() []parquet.WriterProperty {
	const codecName = "write.parquet.compression-codec"
	codec, known := map[string]struct {
		compress.Compression
		minLevel, maxLevel int64
	}{
		"zstd": {compress.Codecs.Zstd, -5, 22}, "gzip": {compress.Codecs.Gzip, -3, 9}, "brotli": {compress.Codecs.Brotli, -1, 11},
		"snappy": {compress.Codecs.Snappy, math.MinInt32, math.MaxInt32}, "uncompressed": {compress.Codecs.Uncompressed, math.MinInt32, math.MaxInt32},
		// Parquet has deprecated the other LZ4, and PyIceberg writes this one under both names.
		"lz4": {compress.Codecs.Lz4Raw, math.MinInt32, math.MaxInt32}, "lz4_raw": {compress.Codecs.Lz4Raw, math.MinInt32, math.MaxInt32},
	}[cmp.Or(p.text(codecName), "zstd")]
	if !known {
		p.refuse(codecName, "zstd, gzip, brotli, snappy, lz4 or uncompressed")
		return nil
	}
	level := int64(compress.DefaultCompressionLevel)
	if codec.Compression == compress.Codecs.Zstd {
		level = 1 // Arrow's default. On pages of one column it takes half the time of Java's 3, for about the same size.
	}
	const versionName = "write.parquet.page-version"
	pages, known := map[string]parquet.DataPageVersion{
		"v1": parquet.DataPageV1, "1": parquet.DataPageV1, "parquet_1_0": parquet.DataPageV1,
		"v2": parquet.DataPageV2, "2": parquet.DataPageV2, "parquet_2_0": parquet.DataPageV2,
	}[cmp.Or(p.text(versionName), "v1")]
	if !known {
		p.refuse(versionName, "v1 or v2")
	}
	return []parquet.WriterProperty{
		parquet.WithRootName("table"), parquet.WithStoreDecimalAsInteger(true), parquet.WithStats(false), parquet.WithDataPageVersion(pages),
		parquet.WithCompression(codec.Compression),
		parquet.WithCompressionLevel(int(p.number("write.parquet.compression-level", level, codec.minLevel, codec.maxLevel))),
		parquet.WithMaxRowGroupLength(p.size("write.parquet.row-group-limit", 1<<20)),
		parquet.WithBatchSize(p.size("write.parquet.page-row-limit", 20_000)),
		parquet.WithMaxBloomFilterBytes(p.number("write.parquet.bloom-filter-max-bytes", 1<<20, 32, 128<<20)),
	}
}

func (p *writeProperties) text(name string) string {
	return strings.ToLower(strings.TrimSpace(p.values[name]))
}

func (p *writeProperties) refuse(name, allowed string) {
	p.err = errors.Join(p.err, fmt.Errorf("the table's %.200s is %.40q, and must be %s", name, p.values[name], allowed))
}

func (p *writeProperties) number(name string, unset, least, most int64) int64 {
	if p.text(name) == "" {
		return unset
	}
	n, err := strconv.ParseInt(p.text(name), 10, 64)
	if err != nil || n < least || n > most {
		p.refuse(name, fmt.Sprintf("a whole number from %d to %d", least, most))
		return unset
	}
	return n
}

func (p *writeProperties) size(name string, unset int64) int64 {
	return p.number(name, unset, 1, math.MaxInt64)
}

func (p *writeProperties) flag(name string, unset bool) bool {
	switch text := p.text(name); text {
	case "true", "false":
		return text == "true"
	case "":
	default:
		p.refuse(name, "true or false")
	}
	return unset
}

func (p *writeProperties) mode(name string, unset metricsMode) metricsMode {
	text := p.text(name)
	switch text {
	case "":
		return unset
	case "none":
		return metricsMode{}
	case "counts":
		return metricsMode{counts: true}
	case "full":
		return metricsMode{counts: true, boundLength: math.MaxInt}
	}
	length, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(text, "truncate("), ")"))
	if err != nil || length < 1 || !strings.HasPrefix(text, "truncate(") || !strings.HasSuffix(text, ")") {
		p.refuse(name, "none, counts, truncate(length) or full")
	}
	return metricsMode{counts: true, boundLength: length}
}
