package store

import (
	"context"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Row is a few attributes of an item. A long listing reads rows, because making
// a map of each item would take most of its time.
type Row struct {
	Sort string
	// Values has the text of each string or number that Query.Only names, in that
	// order. It has "" for an attribute that is missing or of another type.
	Values []string
}

// Rows is All for the named attributes. Like Item.Decode, it refuses an unknown storage format.
func Rows(ctx context.Context, s Store, q Query, names ...string) iter.Seq2[Row, error] {
	q.Only = append(slices.Clip(names), formatAttribute)
	return func(yield func(Row, error) bool) {
		for page, err := range pages(ctx, s, q) {
			if err != nil {
				yield(Row{}, err)
				return
			}
			for _, item := range page.Items {
				page.Rows = append(page.Rows, item.row(q.Only))
			}
			for _, row := range page.Rows {
				if err := checkFormat(row.Values[len(names)]); err != nil {
					yield(Row{}, err)
					return
				}
				if !yield(Row{Sort: row.Sort, Values: row.Values[:len(names)]}, nil) {
					return
				}
			}
		}
	}
}

func (i Item) row(names []string) Row {
	row := Row{Sort: i.Text(SortAttribute), Values: make([]string, len(names))}
	for n, name := range names {
		switch value := i[name].(type) {
		case *types.AttributeValueMemberS:
			row.Values[n] = value.Value
		case *types.AttributeValueMemberN:
			row.Values[n] = value.Value
		}
	}
	return row
}
