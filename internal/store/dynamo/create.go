package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// FeedIndex is the name of the time index.
const FeedIndex = "feed"

const (
	// activeTimeout is far above the seconds that a new table takes.
	activeTimeout = 5 * time.Minute
	// backupAttempts outlasts the time for which a new table refuses backup settings.
	backupAttempts = 12
)

// Create makes the table unless it exists, and waits until it can be used. It
// finishes the set-up of an earlier call that was cut short.
func Create(ctx context.Context, client *dynamodb.Client, table string) (created bool, err error) {
	created, err = ensureTable(ctx, client, table)
	if err == nil {
		err = configure(ctx, client, table)
	}
	if err != nil {
		return created, fmt.Errorf("set up DynamoDB table %s: %w", table, err)
	}
	return created, nil
}

func ensureTable(ctx context.Context, client *dynamodb.Client, table string) (created bool, err error) {
	describe := &dynamodb.DescribeTableInput{TableName: &table}
	_, err = client.DescribeTable(ctx, describe)
	if errors.Is(refusal(err), ErrNoTable) {
		_, err = client.CreateTable(ctx, definition(table))
		created = err == nil
	}
	if _, raced := errors.AsType[*types.ResourceInUseException](err); err != nil && !raced {
		return false, err
	}
	waiter := dynamodb.NewTableExistsWaiter(client, func(o *dynamodb.TableExistsWaiterOptions) {
		o.MinDelay, o.MaxDelay = 200*time.Millisecond, 2*time.Second
	})
	out, err := waiter.WaitForOutput(ctx, describe, activeTimeout)
	if err != nil {
		return created, err
	}
	return created, checkKeys(out.Table)
}

func definition(table string) *dynamodb.CreateTableInput {
	input := &dynamodb.CreateTableInput{
		TableName:   &table,
		BillingMode: types.BillingModePayPerRequest,
		KeySchema:   keySchema(store.PartitionAttribute, store.SortAttribute),
		GlobalSecondaryIndexes: []types.GlobalSecondaryIndex{{
			IndexName:  aws.String(FeedIndex),
			KeySchema:  keySchema(store.FeedAttribute, store.FeedOrderAttribute),
			Projection: &types.Projection{ProjectionType: types.ProjectionTypeAll},
		}},
		StreamSpecification: &types.StreamSpecification{StreamEnabled: aws.Bool(true), StreamViewType: types.StreamViewTypeNewImage},
	}
	for _, name := range []string{store.PartitionAttribute, store.SortAttribute, store.FeedAttribute, store.FeedOrderAttribute} {
		input.AttributeDefinitions = append(input.AttributeDefinitions,
			types.AttributeDefinition{AttributeName: &name, AttributeType: types.ScalarAttributeTypeS})
	}
	return input
}

func keySchema(partition, sort string) []types.KeySchemaElement {
	return []types.KeySchemaElement{
		{AttributeName: &partition, KeyType: types.KeyTypeHash},
		{AttributeName: &sort, KeyType: types.KeyTypeRange},
	}
}

func checkKeys(table *types.TableDescription) error {
	isString := map[string]bool{}
	for _, attribute := range table.AttributeDefinitions {
		isString[aws.ToString(attribute.AttributeName)] = attribute.AttributeType == types.ScalarAttributeTypeS
	}
	matches := func(schema []types.KeySchemaElement, partition, sort string) bool {
		names := map[types.KeyType]string{}
		for _, element := range schema {
			names[element.KeyType] = aws.ToString(element.AttributeName)
		}
		return names[types.KeyTypeHash] == partition && names[types.KeyTypeRange] == sort && isString[partition] && isString[sort]
	}
	if !matches(table.KeySchema, store.PartitionAttribute, store.SortAttribute) {
		return fmt.Errorf("it exists with another key schema than the strings %s and %s: choose another name",
			store.PartitionAttribute, store.SortAttribute)
	}
	if !slices.ContainsFunc(table.GlobalSecondaryIndexes, func(index types.GlobalSecondaryIndexDescription) bool {
		return aws.ToString(index.IndexName) == FeedIndex && matches(index.KeySchema, store.FeedAttribute, store.FeedOrderAttribute)
	}) {
		return fmt.Errorf("it exists without the global index %q on the strings %s and %s: add that, or choose another name",
			FeedIndex, store.FeedAttribute, store.FeedOrderAttribute)
	}
	return nil
}

// configure turns on what CreateTable cannot. The time to live comes last and marks
// a finished set-up, after which the settings are the owner's to change.
func configure(ctx context.Context, client *dynamodb.Client, table string) error {
	if done, err := expires(ctx, client, table); done || err != nil {
		return err
	}
	_, err := client.UpdateContinuousBackups(ctx, &dynamodb.UpdateContinuousBackupsInput{
		TableName:                        &table,
		PointInTimeRecoverySpecification: &types.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: aws.Bool(true)},
	}, func(o *dynamodb.Options) {
		o.Retryer = retry.AddWithMaxAttempts(retry.AddWithErrorCodes(o.Retryer, "ContinuousBackupsUnavailableException"), backupAttempts)
	})
	if err != nil {
		return fmt.Errorf("turn on point-in-time recovery: %w", err)
	}
	_, err = client.UpdateTimeToLive(ctx, &dynamodb.UpdateTimeToLiveInput{
		TableName:               &table,
		TimeToLiveSpecification: &types.TimeToLiveSpecification{AttributeName: aws.String(store.ExpiryAttribute), Enabled: aws.Bool(true)},
	})
	if err == nil {
		return nil
	}
	// DynamoDB refuses the second of two racing calls.
	if done, _ := expires(ctx, client, table); done {
		return nil
	}
	return fmt.Errorf("turn on the time to live: %w", err)
}

// expires reports whether the table's time to live is on.
func expires(ctx context.Context, client *dynamodb.Client, table string) (bool, error) {
	out, err := client.DescribeTimeToLive(ctx, &dynamodb.DescribeTimeToLiveInput{TableName: &table})
	if err != nil {
		return false, err
	}
	ttl := out.TimeToLiveDescription
	if ttl == nil || (ttl.TimeToLiveStatus != types.TimeToLiveStatusEnabled && ttl.TimeToLiveStatus != types.TimeToLiveStatusEnabling) {
		return false, nil
	}
	if name := aws.ToString(ttl.AttributeName); name != store.ExpiryAttribute {
		return false, fmt.Errorf("its time to live is on attribute %q, and must be on %q", name, store.ExpiryAttribute)
	}
	return true, nil
}

// Stream returns the ARN of the table's stream, or "" if it has none.
func (s *Store) Stream(ctx context.Context) (string, error) {
	out, err := s.client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &s.table})
	if err != nil {
		return "", s.readError(err)
	}
	if spec := out.Table.StreamSpecification; spec == nil || !aws.ToBool(spec.StreamEnabled) {
		return "", nil
	}
	return aws.ToString(out.Table.LatestStreamArn), nil
}

// Equip turns on what a table lacks after a point-in-time restore: point-in-time recovery,
// the time to live and the stream.
func (s *Store) Equip(ctx context.Context) error {
	if _, err := Create(ctx, s.client, s.table); err != nil {
		return err
	}
	if stream, err := s.Stream(ctx); stream != "" || err != nil {
		return err
	}
	input := &dynamodb.UpdateTableInput{TableName: &s.table, StreamSpecification: definition(s.table).StreamSpecification}
	if _, err := s.client.UpdateTable(ctx, input); err != nil {
		return fmt.Errorf("turn on the stream of DynamoDB table %s: %w", s.table, err)
	}
	_, err := ensureTable(ctx, s.client, s.table)
	return err
}
