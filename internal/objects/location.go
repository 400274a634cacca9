package objects

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The schemes of a Location.
const (
	SchemeS3   = "s3"
	SchemeFile = "file"
)

const (
	// maxPathBytes is S3's limit on a key.
	maxPathBytes = 1024
	// maxSegmentBytes is the limit of common file systems on a name.
	maxSegmentBytes = 255
)

// Location is a file or folder in its one normal spelling, so two locations name
// the same place exactly when they are equal.
type Location struct {
	Scheme string
	// Bucket is empty for a local file.
	Bucket string
	// Path has no leading or trailing slash, and is not percent-encoded.
	Path string
}

// Parse reads the spellings that engines use: s3://, s3a://, s3n://, file:///,
// file:/ and a bare absolute path. It refuses paths that engines resolve in
// different ways (S3 takes ".." and "//" literally, Hadoop does not), because
// nobody could say which files such a path covers.
func Parse(text string) (Location, error) { return parse(text, Location.checkPath) }

// ParseFile is Parse for a file that a manifest names. Writers put partition values in
// such paths, percent-encoded, and read them back as they stand, so an escape is only text.
func ParseFile(text string) (Location, error) {
	return parse(text, func(plain Location) error {
		plain.Path = strings.NewReplacer("%", "_", "?", "_", "#", "_").Replace(plain.Path)
		return plain.checkPath()
	})
}

func parse(text string, check func(Location) error) (Location, error) {
	l, err := split(text)
	if err == nil {
		err = check(l)
	}
	if err != nil {
		return Location{}, fmt.Errorf("invalid location %.300q: %w", text, err)
	}
	return l, nil
}

func split(text string) (Location, error) {
	scheme, rest, _ := strings.Cut(text, ":")
	if strings.HasPrefix(text, "/") {
		scheme, rest = SchemeFile, "//"+text
	}
	var authority string
	hasAuthority := strings.HasPrefix(rest, "//")
	if hasAuthority {
		authority, rest, _ = strings.Cut(rest[2:], "/")
		rest = "/" + rest
	}
	path := strings.TrimRight(strings.TrimPrefix(rest, "/"), "/")

	switch strings.ToLower(scheme) {
	case SchemeS3, "s3a", "s3n":
		if !isBucketName(authority) {
			return Location{}, errors.New("s3:// must be followed by a bucket's name, of 3 to 63 lower-case letters, digits, dots and dashes")
		}
		return Location{Scheme: SchemeS3, Bucket: authority, Path: path}, nil
	case SchemeFile:
		if (authority != "" && authority != "localhost") || !strings.HasPrefix(rest, "/") {
			return Location{}, errors.New("a local path must be absolute, as in file:///data/warehouse")
		}
		return Location{Scheme: SchemeFile, Path: path}, nil
	}
	return Location{}, errors.New("it must start with s3:// or file:///")
}

func isBucketName(name string) bool {
	const alphanumeric, inner = "abcdefghijklmnopqrstuvwxyz0123456789", ".-_"
	return len(name) >= 3 && len(name) <= 63 && strings.Trim(name, alphanumeric+inner) == "" && strings.Trim(name, inner) == name
}

// pathSyntax decodes the escapes that give a path another shape. Like Python's
// decoder, and unlike Go's, it is not put off by a malformed escape elsewhere.
var pathSyntax = strings.NewReplacer("%2e", ".", "%2E", ".", "%2f", "/", "%2F", "/", "%5c", "/", "%5C", "/")

func (l Location) checkPath() error {
	switch {
	case l.Path == "":
		return nil
	case len(l.Path) > maxPathBytes:
		return fmt.Errorf("its path is longer than %d bytes", maxPathBytes)
	case !utf8.ValidString(l.Path) || strings.ContainsFunc(l.Path, unicode.IsControl):
		return errors.New("it holds a control character or is not UTF-8")
	case strings.ContainsAny(l.Path, `?#\`):
		return errors.New(`it holds ?, # or \, which engines read in different ways`)
	}
	for segment := range strings.SplitSeq(l.Path, "/") {
		if l.Scheme == SchemeFile && len(segment) > maxSegmentBytes {
			return fmt.Errorf("a name in it is longer than %d bytes", maxSegmentBytes)
		}
		// Some clients percent-decode a location and some do not.
		if strings.Contains(segment, "%") {
			segment = pathSyntax.Replace(segment)
		}
		for part := range strings.SplitSeq(segment, "/") {
			if part == "" || part == "." || part == ".." {
				return errors.New(`it has an empty, "." or ".." segment`)
			}
		}
	}
	return nil
}

// String returns the normal spelling.
func (l Location) String() string {
	if l.Path == "" && l.Scheme == SchemeS3 {
		return "s3://" + l.Bucket
	}
	return l.Scheme + "://" + l.Bucket + "/" + l.Path
}

// Join returns a location below l. The names come from the program, not from a user.
func (l Location) Join(names ...string) Location {
	l.Path = strings.Trim(l.Path+"/"+strings.Join(names, "/"), "/")
	return l
}

// Parent returns the folder that holds l. The top of a bucket or disk is its own parent.
func (l Location) Parent() Location {
	l.Path = l.Path[:max(0, strings.LastIndexByte(l.Path, '/'))]
	return l
}

// Contains reports whether other is l or lies below it.
func (l Location) Contains(other Location) bool {
	if l.Scheme != other.Scheme || l.Bucket != other.Bucket {
		return false
	}
	return l.Path == "" || l.Path == other.Path || strings.HasPrefix(other.Path, l.Path+"/")
}

// Resolver finds the files that paths lead to. It remembers folders, so it is for one run.
// It is safe for concurrent use, and the zero value is ready.
type Resolver struct{ folders sync.Map }

// Meanings returns each file that a reader could take a manifest's path for: some decode it, and
// some tidy it. A path in a storage that Serac does not know has none.
func (r *Resolver) Meanings(written string) (files []Location) {
	spellings := []string{written}
	if decoded, err := url.PathUnescape(written); err == nil && decoded != written {
		spellings = append(spellings, decoded)
	}
	for _, text := range spellings {
		if at, err := split(text); err == nil {
			at.Path = strings.TrimPrefix(path.Clean("/"+at.Path), "/")
			files = append(files, r.Resolve(at))
		}
	}
	return files
}

// Resolve follows the links on a local disk. Any other location, and one that leads nowhere, stays as it is.
func (r *Resolver) Resolve(at Location) Location {
	name, err := at.osPath()
	if err != nil {
		return at
	}
	if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return followLinks(at)
	}
	folder, known := r.folders.Load(at.Parent())
	if !known {
		folder = followLinks(at.Parent())
		r.folders.Store(at.Parent(), folder)
	}
	return folder.(Location).Join(path.Base(at.Path))
}

func followLinks(at Location) Location {
	name, _ := at.osPath() // the caller has seen that it is local
	if target, err := filepath.EvalSymlinks(name); err == nil {
		at.Path = strings.TrimPrefix(filepath.ToSlash(target), "/")
	}
	return at
}
