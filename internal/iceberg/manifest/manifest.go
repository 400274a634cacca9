// Package manifest is Serac's one reader and writer of Iceberg's manifest lists and manifests.
//
// It reads as Java and PyIceberg do, and so takes what other engines write: it lays records out by the file's own Avro
// schema, finds fields by id or else by name, and trusts no other part of the header. It does no I/O, and no
// work until it is called.
//
// It may import the ground.
package manifest

// MaxBytes bounds a manifest list or a manifest. Writers aim at 8 MB.
const MaxBytes = 128 << 20

// Named is as much of a list's entry as it takes to follow it, and to notice damage.
type Named struct {
	Path string `avro:"manifest_path"`
	// Length is 0, and the counts are nil, if the list does not say.
	Length   int64  `avro:"manifest_length"`
	Added    *int32 `avro:"added_files_count"`
	Existing *int32 `avro:"existing_files_count"`
}

func (m *Listed) named() Named { return Named{m.Path, m.Length, m.AddedFiles, m.ExistingFiles} }

var listNames = &projection{name: "manifest list", fields: listFields, needs: "manifest_path",
	only: []string{"manifest_path", "manifest_length", "added_files_count", "existing_files_count"}}

// Names returns the entries of a manifest list.
func Names(list []byte) (all []Named, _ error) {
	c, err := open(list, listNames)
	if err != nil {
		return nil, err
	}
	err = each(c, func(m *Named) error {
		all = append(all, *m)
		return nil
	})
	return all, err
}

// Manifests returns the manifests that a manifest list names.
func Manifests(list []byte) (paths []string, err error) {
	all, err := Names(list)
	for _, m := range all {
		paths = append(paths, m.Path)
	}
	return paths, err
}
