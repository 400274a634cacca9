package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/delivery"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/objects/durable"
	"github.com/serac-catalog/serac/internal/server/rest"
	"github.com/serac-catalog/serac/internal/server/vending"
	"github.com/serac-catalog/serac/internal/server/wiring"
	"github.com/serac-catalog/serac/internal/store/bolt"
	"github.com/serac-catalog/serac/internal/store/dynamo"
)

// storageFlags say where a catalog keeps its state and its files.
type storageFlags struct {
	data      string
	table     string
	warehouse string
	roots     []string
	vending   vending.Options
}

func (f *storageFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.data, "data", "serac-data", "`folder` for the catalog's state and, by default, its warehouse")
	flags.StringVar(&f.table, "dynamodb-table", "", "keep the state in this DynamoDB `table` instead of the data folder")
	flags.StringVar(&f.warehouse, "warehouse", "", "`location` of the tables' files: s3://bucket/prefix or a folder (default DATA/warehouse)")
	flags.StringSliceVar(&f.roots, "allow-root", nil, "further `location` that tables may lie in: s3://bucket/prefix or a folder; can be repeated")
}

// registerForClients adds the flags that say how clients reach the files.
func (f *storageFlags) registerForClients(flags *pflag.FlagSet) {
	flags.StringVar(&f.vending.ClientEndpoint, "client-s3-endpoint", "", "S3 `URL` to give clients, if they know it by another name than this process")
	flags.StringVar(&f.vending.StorageRole, "storage-role", "", "`ARN` of the IAM role whose keys clients get, confined to one table of the default warehouse")
	flags.DurationVar(&f.vending.Lifetime, "credential-lifetime", vending.DefaultLifetime, "how long the keys that clients get last")
	flags.BoolVar(&f.vending.SignRequests, "sign-requests", false, "sign clients' S3 requests with this process's own keys where there is no storage role")
}

// storage is what the flags name, opened.
type storage struct {
	config wiring.Settings
	// state says where the state is, for people.
	state string
	// Of these, only the ones in use are set.
	bolt     *bolt.Store
	dynamodb *dynamodb.Client
	// s3 is set if the warehouse itself is in a bucket.
	s3 *s3.Client
}

// onDisk returns storage that reaches local files only, and has no store yet.
func onDisk(warehouse objects.Location) *storage {
	files := objects.Router{objects.SchemeFile: objects.Files{}}
	return &storage{config: wiring.Settings{Config: state.Config{Warehouse: warehouse, Objects: files}}}
}

func (f *storageFlags) open(ctx context.Context) (*storage, error) {
	warehouse, err := f.warehouseLocation()
	if err != nil {
		return nil, err
	}
	s := onDisk(warehouse)
	usesS3 := warehouse.Scheme == objects.SchemeS3
	for _, text := range f.roots {
		root, err := locationOrFolder(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--allow-root: %w", err)
		}
		if err := root.CheckRoot(); err != nil {
			return nil, misuse("--allow-root: %v", err)
		}
		s.config.Roots = append(s.config.Roots, root)
		usesS3 = usesS3 || root.Scheme == objects.SchemeS3
	}

	if f.vending.StorageRole != "" && !usesS3 {
		return nil, misuse("--storage-role needs a warehouse in S3, as in --warehouse s3://bucket/prefix")
	}
	cloud, err := awsconfig.Load(ctx)
	if err != nil && (f.table != "" || usesS3 || f.vending.SignRequests) {
		return nil, err
	}
	// A warehouse in S3 can be added while the catalog runs.
	if err == nil {
		if err := s.config.UseS3(cloud, f.vending); err != nil {
			return nil, err
		}
	}
	if warehouse.Scheme == objects.SchemeS3 {
		s.s3 = awsconfig.S3(cloud)
	}
	if f.table == "" {
		return s, s.openFolder(f.data)
	}
	s.dynamodb, s.state = dynamodb.NewFromConfig(cloud), "DynamoDB table "+f.table
	s.config.UseDynamoDB(s.dynamodb, f.table)
	return s, nil
}

// openFolder keeps the catalog's state in a data folder.
func (s *storage) openFolder(data string) error {
	folder, err := filepath.Abs(data)
	if err != nil {
		return err
	}
	if err := durable.MkdirAll(folder, 0o750); err != nil {
		return fmt.Errorf("cannot make the data folder: %w", err)
	}
	s.state = filepath.Join(folder, "catalog.db")
	s.bolt, err = bolt.Open(s.state)
	if errors.Is(err, bolt.ErrInUse) {
		return fmt.Errorf("the data folder %s is in use by another serac process; stop that one, or choose another folder with --data", folder)
	}
	s.config.Store, s.config.Feed = s.bolt, feed.Sequenced(s.bolt)
	return err
}

func (f *storageFlags) warehouseLocation() (objects.Location, error) {
	switch {
	case f.warehouse == "" && f.table != "":
		return objects.Location{}, misuse("--dynamodb-table needs --warehouse, as in --warehouse s3://bucket/prefix")
	case f.warehouse == "":
		return objects.FromPath(filepath.Join(f.data, "warehouse"))
	}
	return locationOrFolder(f.warehouse)
}

func locationOrFolder(text string) (objects.Location, error) {
	switch {
	case text == "":
		// A stray comma must not stand for the working folder.
		return objects.Location{}, misuse("a location is empty")
	case strings.Contains(text, "://") || strings.HasPrefix(text, "file:"):
		location, err := objects.Parse(text)
		return location, misused(err)
	}
	return objects.FromPath(text)
}

// assemble returns the catalog and its services, having checked that its table and bucket exist.
func (s *storage) assemble(ctx context.Context) (routes rest.Config, err error) {
	const advice = "run `serac init` with the same --dynamodb-table and --warehouse to create it"
	// Init says what is wrong with a directory bucket.
	if s.s3 != nil && !s.config.Warehouse.InDirectoryBucket() {
		// Any other failure may only mean that we are not allowed to ask.
		err := s.config.Storage.Files().HeadBucket(ctx, s.config.Warehouse.Bucket)
		if _, missing := errors.AsType[*types.NotFound](err); missing {
			return routes, fmt.Errorf("the bucket %s does not exist; %s", s.config.Warehouse.Bucket, advice)
		}
	}
	routes, err = s.config.Assemble()
	if err != nil {
		return routes, err
	}
	err = routes.Catalog.Init(ctx)
	if errors.Is(err, dynamo.ErrNoTable) {
		return routes, fmt.Errorf("the %s does not exist; %s", s.state, advice)
	}
	if err != nil {
		return routes, fmt.Errorf("cannot open %s: %w", s.state, err)
	}
	return routes, nil
}

// eventSource is where a follower in this process reads the catalog's events.
func (s *storage) eventSource(c *catalog.Catalog) delivery.Source {
	source := delivery.Source{Warehouses: c.DB.Warehouses, Feed: s.config.Feed, Store: s.config.Store, Log: s.config.Log}
	if s.bolt != nil {
		source.Changed = s.bolt.Changed
	}
	return source
}

func (s *storage) close() error {
	if s.bolt == nil {
		return nil
	}
	return s.bolt.Close()
}
