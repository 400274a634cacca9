// Package dynamo keeps the store in one DynamoDB table.
//
// It may import only the ground.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// Store is a store.Store in a table such as Create makes.
type Store struct {
	client *dynamodb.Client
	table  string
}

// New returns the store in a table. It makes no call.
func New(client *dynamodb.Client, table string) *Store {
	return &Store{client: client, table: table}
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if err := key.Validate(); err != nil {
		return nil, err
	}
	out, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName:      &s.table,
		Key:            keyAttributes(key),
		ConsistentRead: aws.Bool(true),
	})
	if err != nil {
		return nil, s.readError(err)
	}
	if len(out.Item) == 0 {
		return nil, nil
	}
	return out.Item, nil
}

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, q store.Query) (store.Page, error) {
	if err := q.Validate(); err != nil {
		return store.Page{}, err
	}
	// DynamoDB refuses a start key that lies outside the key condition.
	if q.After != "" && !strings.HasPrefix(q.After, q.Prefix) {
		if pastAll := (q.After > q.Prefix) != q.Descending; pastAll {
			return store.Page{}, nil
		}
		q.After = ""
	}
	condition := expression.Key(store.PartitionAttribute).Equal(expression.Value(q.Partition))
	if q.Prefix != "" {
		condition = condition.And(expression.Key(store.SortAttribute).BeginsWith(q.Prefix))
	}
	input := &dynamodb.QueryInput{ScanIndexForward: aws.Bool(!q.Descending), ConsistentRead: aws.Bool(true)}
	if q.After != "" {
		input.ExclusiveStartKey = keyAttributes(store.Key{Partition: q.Partition, Sort: q.After})
	}
	if q.Limit > 0 {
		input.Limit = aws.Int32(int32(min(q.Limit, math.MaxInt32)))
	}
	return s.query(ctx, input, condition)
}

// QueryFeed returns items of one shard of the time index in order, from one bound
// to the other, both included. The index lags behind the table, so nothing may be
// decided by what it lacks.
func (s *Store) QueryFeed(ctx context.Context, shard, from, to string, limit int) (items []store.Item, more bool, err error) {
	condition := expression.Key(store.FeedAttribute).Equal(expression.Value(shard)).
		And(expression.Key(store.FeedOrderAttribute).Between(expression.Value(from), expression.Value(to)))
	input := &dynamodb.QueryInput{IndexName: aws.String(FeedIndex), Limit: aws.Int32(int32(min(limit, math.MaxInt32)))}
	page, err := s.query(ctx, input, condition)
	return page.Items, page.Next != "", err
}

// query completes input with the table and the condition, and reads one page.
func (s *Store) query(ctx context.Context, input *dynamodb.QueryInput, condition expression.KeyConditionBuilder) (store.Page, error) {
	built, err := expression.NewBuilder().WithKeyCondition(condition).Build()
	if err != nil {
		return store.Page{}, fmt.Errorf("build a query: %w", err)
	}
	input.TableName, input.KeyConditionExpression = &s.table, built.KeyCondition()
	input.ExpressionAttributeNames, input.ExpressionAttributeValues = built.Names(), built.Values()
	out, err := s.client.Query(ctx, input)
	if err != nil {
		return store.Page{}, s.readError(err)
	}
	// The last key of a page of the index holds the table's key too.
	page := store.Page{Next: store.Item(out.LastEvaluatedKey).Key().Sort}
	for _, item := range out.Items {
		page.Items = append(page.Items, item)
	}
	return page, nil
}

// Write implements store.Store.
func (s *Store) Write(ctx context.Context, tx store.Transaction) error {
	if err := tx.Validate(); err != nil {
		return err
	}
	input := &dynamodb.TransactWriteItemsInput{TransactItems: make([]types.TransactWriteItem, len(tx.Actions))}
	if tx.Token != "" {
		input.ClientRequestToken = &tx.Token
	}
	for i, action := range tx.Actions {
		item, err := s.transactItem(action)
		if err != nil {
			return fmt.Errorf("build action %d: %w", i, err)
		}
		input.TransactItems[i] = item
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// A resend by the SDK could turn a write that landed into a failed condition.
	_, err := s.client.TransactWriteItems(ctx, input, func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} })
	if err != nil {
		return s.writeError(err, len(tx.Actions))
	}
	return nil
}

func keyAttributes(key store.Key) store.Item { return store.Item(nil).WithKey(key) }

// GetTogether is Get for a few distinct keys, in one call that is not retried. Each item
// is as consistent as Get's, but they need not be from one moment.
func (s *Store) GetTogether(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	wanted := types.KeysAndAttributes{ConsistentRead: aws.Bool(true)}
	for _, key := range keys {
		if err := key.Validate(); err != nil {
			return nil, err
		}
		wanted.Keys = append(wanted.Keys, keyAttributes(key))
	}
	input := &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{s.table: wanted}}
	out, err := s.client.BatchGetItem(ctx, input, func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} })
	if err != nil {
		return nil, s.readError(err)
	}
	// An item that was not read must not pass for one that is absent.
	if len(out.UnprocessedKeys) > 0 {
		return nil, s.readError(errors.New("some items were left unread"))
	}
	items := make([]store.Item, len(keys))
	for _, found := range out.Responses {
		for _, item := range found {
			if i := slices.Index(keys, store.Item(item).Key()); i >= 0 {
				items[i] = item
			}
		}
	}
	return items, nil
}

// Scan implements store.Scanner. Each item is read consistently, but at its own
// moment: a transaction that lands meanwhile can show in part.
func (s *Store) Scan(ctx context.Context) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		pages := dynamodb.NewScanPaginator(s.client, &dynamodb.ScanInput{TableName: &s.table, ConsistentRead: aws.Bool(true)})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				yield(nil, s.readError(err))
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// Clock returns AWS's clock, which is that of the functions too, to within a second.
// This machine's can be far off.
func (s *Store) Clock(ctx context.Context) (func() time.Time, error) {
	out, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &s.table, Key: keyAttributes(store.Key{Partition: "clock", Sort: "clock"})})
	if err != nil {
		return nil, s.readError(err)
	}
	var ahead time.Duration
	if dated, ok := awsmiddleware.GetServerTime(out.ResultMetadata); ok {
		// The date is cut down to a second.
		ahead = time.Until(dated.Add(time.Second / 2))
	}
	return func() time.Time { return time.Now().Add(ahead) }, nil
}
