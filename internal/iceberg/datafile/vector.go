package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

const (
	// A deletion vector is its length, vectorMagic, a bitmap, and the checksum of those two.
	vectorMagic = "\xd1\xd3\x39\x64"
	// maxVectorBytes holds a bit for each of a billion rows.
	maxVectorBytes = 128 << 20
)

// ReadVector returns the positions of a deletion vector, in order. As Java does, it fails unless there are as many as the manifest lists.
func ReadVector(content *io.SectionReader, listed int64) (_ iter.Seq[uint64], err error) {
	defer recoverDamage(&err)
	if content.Size() > maxVectorBytes {
		return nil, fmt.Errorf("a deletion vector is longer than %d MiB", maxVectorBytes>>20)
	}
	blob, err := io.ReadAll(content)
	if err != nil {
		return nil, err
	}
	end := len(blob) - crc32.Size
	if end < 16 || int(binary.BigEndian.Uint32(blob)) != end-4 || !bytes.HasPrefix(blob[4:], []byte(vectorMagic)) {
		return nil, errors.New("there is no deletion vector where the manifest says")
	}
	// The library allocates by the number of parts, each of which takes 12 bytes or more.
	parts := binary.LittleEndian.Uint64(blob[8:])
	if crc32.ChecksumIEEE(blob[4:end]) != binary.BigEndian.Uint32(blob[end:]) || parts > uint64(end/12) {
		return nil, errors.New("a deletion vector is damaged")
	}
	positions := roaring64.New()
	if err := positions.UnmarshalBinary(blob[8:end]); err != nil {
		return nil, fmt.Errorf("a deletion vector is damaged: %w", err)
	}
	if count := positions.GetCardinality(); count != uint64(listed) { //nolint:gosec // a negative one equals none
		return nil, fmt.Errorf("a deletion vector has %d positions, and its manifest says %d", count, listed)
	}
	return roaring64.Values(positions), nil
}
