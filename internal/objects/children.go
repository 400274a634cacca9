package objects

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Child is something directly inside a folder.
type Child struct {
	Name string
	// Folder is also true of a link to a folder, which Link tells apart.
	Folder, Link bool
}

// Children returns what is directly inside a folder and has a name that starts with
// prefix. A folder that is not there is empty.
func (Files) Children(ctx context.Context, folder Location, prefix string) iter.Seq2[Child, error] {
	return func(yield func(Child, error) bool) {
		path, err := folder.osPath()
		if err := errors.Join(err, ctx.Err()); err != nil {
			yield(Child{}, failure("list", folder, err))
			return
		}
		entries, err := os.ReadDir(path)
		if errors.Is(err, fs.ErrNotExist) || isUnusable(err) {
			return
		}
		if err != nil {
			yield(Child{}, failure("list", folder, err))
			return
		}
		for _, entry := range entries {
			child := Child{Name: entry.Name(), Folder: entry.IsDir(), Link: entry.Type()&fs.ModeSymlink != 0}
			if child.Link {
				target, err := os.Stat(filepath.Join(path, child.Name))
				child.Folder = err == nil && target.IsDir()
			}
			if strings.HasPrefix(child.Name, prefix) && !yield(child, nil) {
				return
			}
		}
	}
}

// Children returns the objects and common prefixes directly below a folder whose names start with prefix.
func (s *S3) Children(ctx context.Context, folder Location, prefix string) iter.Seq2[Child, error] {
	return func(yield func(Child, error) bool) {
		for page, err := range s.pages(ctx, folder, prefix, new("/")) {
			if err != nil {
				yield(Child{}, failure("list", folder, err))
				return
			}
			var keys []string
			for _, common := range page.CommonPrefixes {
				keys = append(keys, aws.ToString(common.Prefix))
			}
			for _, object := range page.Contents {
				keys = append(keys, aws.ToString(object.Key))
			}
			for _, key := range keys {
				// The empty name is Hadoop's marker of the folder itself.
				name, isFolder := strings.CutSuffix(strings.TrimPrefix(key, folder.keyPrefix()), "/")
				if name != "" && !yield(Child{Name: name, Folder: isFolder}, nil) {
					return
				}
			}
		}
	}
}
