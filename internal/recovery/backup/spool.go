package backup

import (
	"encoding/binary"
	"errors"
	"os"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"go.etcd.io/bbolt"

	"github.com/serac-catalog/serac/internal/store"
)

// Spool is a temporary file that only its owner can read.
type Spool struct{ *os.File }

// NewSpool makes one in a folder, or in the system's if that is "".
func NewSpool(folder string) (Spool, error) {
	file, err := os.CreateTemp(folder, ".serac-backup-*")
	return Spool{file}, err
}

// Close also removes the file, if it is still there.
func (s Spool) Close() error {
	err := s.File.Close()
	if removal := os.Remove(s.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}

// sorterBytes is how much a sorter holds in memory before it writes.
const sorterBytes = 4 << 20

var sorterBucket = []byte("items")

// sorter puts more items in order than memory holds, in a temporary file.
type sorter struct {
	spool   Spool
	db      *bbolt.DB
	pending [][2][]byte
	bytes   int
	added   uint64
}

func newSorter() (*sorter, error) {
	spool, err := NewSpool("")
	if err != nil {
		return nil, err
	}
	db, err := bbolt.Open(spool.Name(), 0o600, &bbolt.Options{NoSync: true, NoGrowSync: true, NoFreelistSync: true})
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return &sorter{spool: spool, db: db}, nil
}

// add keeps items of the same order as they came.
func (s *sorter) add(order string, item store.Item) error {
	value, err := attributevalue.MarshalMapJSON(item)
	s.added++
	s.pending = append(s.pending, [2][]byte{binary.BigEndian.AppendUint64([]byte(order+"\x00"), s.added), value})
	s.bytes += len(value)
	if err != nil || s.bytes < sorterBytes {
		return err
	}
	return s.flush()
}

func (s *sorter) flush() error {
	pending := s.pending
	s.pending, s.bytes = nil, 0
	return s.db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(sorterBucket)
		for i := 0; i < len(pending) && err == nil; i++ {
			err = bucket.Put(pending[i][0], pending[i][1])
		}
		return err
	})
}

func (s *sorter) each(visit func(store.Item) error) error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket(sorterBucket).ForEach(func(_, value []byte) error {
			item, err := attributevalue.UnmarshalMapJSON(value)
			if err != nil {
				return err
			}
			return visit(item)
		})
	})
}

func (s *sorter) close() error { return errors.Join(s.db.Close(), s.spool.Close()) }
