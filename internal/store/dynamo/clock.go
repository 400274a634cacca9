package dynamo

import (
	"context"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/serac-catalog/serac/internal/store"
)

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
