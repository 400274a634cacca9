// Package dynamodb reads the table of Iceberg's own DynamoDbCatalog, as Java and
// PyIceberg write it.
//
// It may import other packages of migrate, catalog and the ground.
package dynamodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/metastore"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	identifierKey = "identifier"
	namespaceKey  = "namespace"
	// namespaceRow is the identifier of every namespace's item.
	namespaceRow   = "NAMESPACE"
	propertyPrefix = "p."
)

type catalog struct {
	client        *dynamodb.Client
	table, region string
	// entries is what Namespaces found, by the dotted name of each namespace.
	entries map[string][]source.Entry
}

// Open opens dynamodb://TABLE, in the region of the parameter region or of the AWS settings.
func Open(ctx context.Context, u *url.URL, o source.Options) (source.Catalog, error) {
	query := u.Query()
	region := query.Get("region")
	query.Del("region")
	if u.Host == "" || u.User != nil || strings.Trim(u.Path, "/") != "" || len(query) > 0 {
		return nil, errors.New("name the catalog as dynamodb://TABLE or dynamodb://TABLE?region=REGION; Iceberg's default table is iceberg")
	}
	cfg, err := o.AWS(ctx)
	if err != nil {
		return nil, err
	}
	cfg.Region = cmp.Or(region, cfg.Region)
	return &catalog{client: dynamodb.NewFromConfig(cfg), table: u.Host, region: cfg.Region}, nil
}

func (c *catalog) ID() string {
	return "dynamodb://" + c.table + "?region=" + url.QueryEscape(c.region)
}

func (c *catalog) Close() error { return nil }

// Namespaces scans the whole table, because the index by namespace holds only keys, and lags.
func (c *catalog) Namespaces(ctx context.Context) (all []source.Namespace, _ error) {
	c.entries = map[string][]source.Entry{}
	known := map[string]int{}
	pages := dynamodb.NewScanPaginator(c.client, &dynamodb.ScanInput{TableName: &c.table, ConsistentRead: aws.Bool(true)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", c.ID(), err)
		}
		for _, attributes := range page.Items {
			it := store.Item(attributes)
			if it[identifierKey] == nil || it[namespaceKey] == nil {
				return nil, fmt.Errorf("%s is not an Iceberg DynamoDbCatalog: its items lack %s or %s", c.ID(), identifierKey, namespaceKey)
			}
			namespace := it.Text(namespaceKey)
			if _, ok := known[namespace]; !ok {
				known[namespace] = len(all)
				all = append(all, source.Namespace{Levels: metastore.Levels(namespace)})
			}
			if it.Text(identifierKey) == namespaceRow {
				all[known[namespace]].Properties = properties(it)
			} else {
				c.entries[namespace] = append(c.entries[namespace], entry(it))
			}
		}
	}
	return all, nil
}

func (c *catalog) Entries(_ context.Context, namespace []string) ([]source.Entry, error) {
	return c.entries[strings.Join(namespace, ".")], nil
}

func (c *catalog) Pointer(ctx context.Context, e source.Entry) (string, error) {
	namespace := strings.Join(e.Namespace, ".")
	reply, err := c.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &c.table, ConsistentRead: aws.Bool(true), Key: store.Item{
		identifierKey: &types.AttributeValueMemberS{Value: namespace + "." + e.Name},
		namespaceKey:  &types.AttributeValueMemberS{Value: namespace},
	}})
	if err != nil {
		return "", err
	}
	if len(reply.Item) == 0 {
		return "", metastore.ErrGone
	}
	return metastore.Pointer(e, entry(reply.Item))
}

func entry(it store.Item) source.Entry {
	namespace := it.Text(namespaceKey)
	name := strings.TrimPrefix(it.Text(identifierKey), namespace+".")
	return metastore.Entry(metastore.Levels(namespace), name, "", properties(it))
}

func properties(it store.Item) map[string]string {
	found := map[string]string{}
	for attribute := range it {
		if key, ok := strings.CutPrefix(attribute, propertyPrefix); ok {
			found[key] = it.Text(attribute)
		}
	}
	return found
}
