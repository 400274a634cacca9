package dynamo

import (
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

// transactItem spells an action the same way every time, because DynamoDB refuses
// a resend that has the same token and different parameters.
func (s *Store) transactItem(action store.Action) (types.TransactWriteItem, error) {
	built, names, err := buildExpressions(action)
	if err != nil {
		return types.TransactWriteItem{}, err
	}
	key, condition, values := keyAttributes(action.Key), built.Condition(), built.Values()
	var item types.TransactWriteItem
	switch action.Verb {
	case store.Check:
		item.ConditionCheck = &types.ConditionCheck{
			TableName: &s.table, Key: key,
			ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}
	case store.Put:
		item.Put = &types.Put{
			TableName: &s.table, Item: action.Item.WithKey(action.Key),
			ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}
	case store.Update:
		item.Update = &types.Update{
			TableName: &s.table, Key: key, UpdateExpression: built.Update(),
			ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}
	case store.Delete:
		item.Delete = &types.Delete{
			TableName: &s.table, Key: key,
			ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}
	}
	return item, nil
}

// buildExpressions returns an action's expressions, and the attribute names behind their placeholders.
func buildExpressions(action store.Action) (expression.Expression, map[string]string, error) {
	if len(action.If) == 0 && action.Verb != store.Update {
		return expression.Expression{}, nil, nil
	}
	names := aliases{}
	builder := expression.NewBuilder()
	if len(action.If) > 0 {
		builder = builder.WithCondition(names.condition(action.If))
	}
	if action.Verb == store.Update {
		builder = builder.WithUpdate(names.update(action))
	}
	built, err := builder.Build()
	return built, names.resolve(built.Names()), err
}

// aliases hides attribute names from the builder, which reads dots and brackets
// in them as paths. It maps each name to the alias that the builder sees.
type aliases map[string]string

func (a aliases) name(attribute string) expression.NameBuilder {
	if a[attribute] == "" {
		a[attribute] = "a" + strconv.Itoa(len(a))
	}
	return expression.Name(a[attribute])
}

func (a aliases) resolve(placeholders map[string]string) map[string]string {
	attributes := make(map[string]string, len(a))
	for attribute, alias := range a {
		attributes[alias] = attribute
	}
	resolved := make(map[string]string, len(a))
	for placeholder, alias := range placeholders {
		resolved[placeholder] = attributes[alias]
	}
	return resolved
}

func (a aliases) condition(conditions []store.Condition) expression.ConditionBuilder {
	parts := make([]expression.ConditionBuilder, len(conditions))
	for i, c := range conditions {
		if name := a.name(c.Attribute); c.Value == nil {
			parts[i] = name.AttributeNotExists()
		} else {
			parts[i] = name.Equal(expression.Value(c.Value))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return expression.And(parts[0], parts[1], parts[2:]...)
}

func (a aliases) update(action store.Action) expression.UpdateBuilder {
	var update expression.UpdateBuilder
	for _, name := range slices.Sorted(maps.Keys(action.Item)) {
		if !store.IsKeyAttribute(name) {
			update = update.Set(a.name(name), expression.Value(action.Item[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(action.Add)) {
		update = update.Add(a.name(name), expression.Value(action.Add[name]))
	}
	return update
}
