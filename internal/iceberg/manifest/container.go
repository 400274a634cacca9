package manifest

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// container is an Avro file whose header has been read. The library's own reader would insist on the writer's schema.
type container struct {
	*decoder
	header avroHeader
	blocks []byte
}

type avroHeader struct {
	Magic  [4]byte           `avro:"magic"`
	Meta   map[string][]byte `avro:"meta"`
	Marker [16]byte          `avro:"marker"`
}

type avroBlock struct {
	Count  int64    `avro:"count"`
	Packed []byte   `avro:"packed"`
	Marker [16]byte `avro:"marker"`
}

var (
	headerSchema = sync.OnceValue(func() *avro.Schema { return avro.MustSchemaFor[avroHeader]() })
	blockSchema  = sync.OnceValue(func() *avro.Schema { return avro.MustSchemaFor[avroBlock]() })
)

func open(content []byte, p *projection) (c container, err error) {
	if !bytes.HasPrefix(content, []byte("Obj\x01")) {
		return c, fmt.Errorf("not a %s: it is not Avro", p.name)
	}
	c.blocks, err = headerSchema().Decode(content, &c.header)
	if err == nil {
		c.decoder, err = decoderFor(c.header.Meta["avro.schema"], p)
	}
	if err != nil {
		return c, fmt.Errorf("not a %s: %w", p.name, err)
	}
	return c, nil
}

// each decodes every record. An error of visit ends it, and is returned as it is.
func each[T any](c container, visit func(*T) error) error {
	return eachInto(c, func() *T { return new(T) }, visit)
}

// eachInto is each for records that come from blank.
func eachInto[T any](c container, blank func() *T, visit func(*T) error) error {
	var unpacked bytes.Buffer
	for rest := c.blocks; len(rest) > 0; {
		count, records, after, err := c.next(rest, &unpacked)
		for ; count > 0 && err == nil; count-- {
			record := blank()
			records, err = c.Decode(records, record)
			if err != nil {
				break
			}
			if err := visit(record); err != nil {
				return err
			}
		}
		if err == nil && len(records) > 0 {
			err = errors.New("a block holds more than its records")
		}
		if err != nil {
			return fmt.Errorf("damaged manifest file: %w", err)
		}
		rest = after
	}
	return nil
}

// next returns the first of some blocks, whose records may lie in buffer.
func (c container) next(blocks []byte, buffer *bytes.Buffer) (count int64, records, rest []byte, err error) {
	var block avroBlock
	rest, err = blockSchema().Decode(blocks, &block)
	switch {
	case err != nil:
		return 0, nil, nil, err
	case block.Marker != c.header.Marker:
		return 0, nil, nil, errors.New("a block does not end with the file's marker")
	case block.Count == 0:
		return 0, nil, rest, nil
	}
	records, err = unpack(string(c.header.Meta["avro.codec"]), block.Packed, buffer)
	if err == nil && (block.Count < 0 || block.Count > int64(len(records))) {
		err = fmt.Errorf("a block of %d bytes claims %d records", len(records), block.Count)
	}
	return block.Count, records, rest, err
}

var (
	decompressors sync.Pool
	zstandard     = sync.OnceValue(func() ocf.Codec { return ocf.MustZstdCodec(nil, nil) })
)

// unpack knows the codecs that PyIceberg does.
func unpack(codec string, packed []byte, buffer *bytes.Buffer) ([]byte, error) {
	var source io.Reader = bytes.NewReader(packed)
	switch codec {
	case "", "null":
		return packed, nil
	case "snappy":
		return ocf.SnappyCodec().(ocf.BoundedDecompressor).DecompressBounded(packed, MaxBytes)
	case "zstandard":
		return zstandard().(ocf.BoundedDecompressor).DecompressBounded(packed, MaxBytes)
	case "bzip2":
		source = bzip2.NewReader(source)
	case "deflate":
		r, _ := decompressors.Get().(io.ReadCloser)
		if r == nil {
			r = flate.NewReader(nil)
		}
		defer decompressors.Put(r)
		_ = r.(flate.Resetter).Reset(source, nil) // It never fails.
		source = r
	default:
		return nil, fmt.Errorf("its Avro codec is %.40q, which is not read", codec)
	}
	buffer.Reset()
	n, err := buffer.ReadFrom(io.LimitReader(source, MaxBytes+1))
	if n > MaxBytes {
		return nil, ErrTooLarge
	}
	return buffer.Bytes(), err
}

// deflate is the codec that every reader has. It reuses compressors, since making one costs more than a small list.
type deflate struct{ ocf.Codec }

var compressors sync.Pool

func (deflate) Compress(block []byte) ([]byte, error) {
	var packed bytes.Buffer
	w, _ := compressors.Get().(*flate.Writer)
	if w == nil {
		w, _ = flate.NewWriter(nil, flate.BestSpeed) // it fails only for a level out of range
	}
	defer compressors.Put(w)
	w.Reset(&packed)
	_, err := w.Write(block)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

// create begins a file. Its records are encoded as those of the same schema would be decoded.
func create(file io.Writer, schema string, p *projection, header map[string][]byte, marker [16]byte) (*ocf.Writer, error) {
	d, err := decoderFor([]byte(schema), p)
	if err != nil {
		return nil, err
	}
	return ocf.NewWriter(file, d.Schema, ocf.WithSchema(schema), ocf.WithMetadata(header), ocf.WithSyncMarker(marker), ocf.WithCodec(deflate{ocf.DeflateCodec(1)}))
}
