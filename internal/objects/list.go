package objects

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Entry is a file that a listing found.
type Entry struct {
	At       Location
	Size     int64
	Modified time.Time
}

// List implements Store. It follows no link, which could lead out of the folder.
func (Files) List(ctx context.Context, folder Location) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		root, err := folder.osPath()
		if err != nil {
			yield(Entry{}, failure("list", folder, err))
			return
		}
		// With the separator, the folder itself may be a link, and may not be a file.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, d fs.DirEntry, err error) error {
			var info fs.FileInfo
			err = errors.Join(err, ctx.Err())
			if err == nil && d.Type().IsRegular() {
				info, err = d.Info()
			}
			if errors.Is(err, fs.ErrNotExist) || isUnusable(err) {
				return nil
			}
			if info != nil && !yield(Entry{folder.Join(strings.TrimPrefix(filepath.ToSlash(path[len(root):]), "/")), info.Size(), info.ModTime()}, nil) {
				return fs.SkipAll
			}
			return err
		})
		if err != nil {
			yield(Entry{}, failure("list", folder, err))
		}
	}
}

// List implements Store.
func (s *S3) List(ctx context.Context, folder Location) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for page, err := range s.pages(ctx, folder, "", nil) {
			if err != nil {
				yield(Entry{}, failure("list", folder, err))
				return
			}
			for _, object := range page.Contents {
				at := Location{Scheme: SchemeS3, Bucket: folder.Bucket, Path: aws.ToString(object.Key)}
				// Hadoop marks a folder with an empty object.
				if !strings.HasSuffix(at.Path, "/") && !yield(Entry{at, aws.ToInt64(object.Size), aws.ToTime(object.LastModified)}, nil) {
					return
				}
			}
		}
	}
}

// pages yields the pages of a listing of the keys below a folder whose names start with prefix.
func (s *S3) pages(ctx context.Context, folder Location, prefix string, delimiter *string) iter.Seq2[*s3.ListObjectsV2Output, error] {
	return func(yield func(*s3.ListObjectsV2Output, error) bool) {
		if folder.Scheme != SchemeS3 {
			yield(nil, fmt.Errorf("%w: it is not in a bucket", ErrUnusable))
			return
		}
		input := &s3.ListObjectsV2Input{Bucket: &folder.Bucket, Prefix: new(folder.keyPrefix() + prefix), Delimiter: delimiter}
		for pages := s3.NewListObjectsV2Paginator(s.client, input); pages.HasMorePages(); {
			// A failure does not advance the paginator, so it can be asked again in another region.
			page, err := inRegion(ctx, s, folder.Bucket, func(region func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
				return pages.NextPage(ctx, region)
			})
			if !yield(page, err) || err != nil {
				return
			}
		}
	}
}

func (l Location) keyPrefix() string { return strings.TrimPrefix(l.Path+"/", "/") }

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
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !isUnusable(err) {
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
