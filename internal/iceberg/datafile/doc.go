// Package datafile reads and writes an Iceberg table's Parquet files, as Arrow batches in the table's schema.
//
// The reader accepts the layouts that engines and imports really produce, and refuses a file when engines would
// disagree on its rows or a value does not fit its column exactly. The API function must not link this package.
//
// It may import the ground.
package datafile
