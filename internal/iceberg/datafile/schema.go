package datafile

import (
	"fmt"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/iceberg-go"
)

// fieldIDKey is the key in an Arrow field's metadata that arrow-go stores as the Parquet field id.
const fieldIDKey = "PARQUET:field_id"

// ArrowSchema returns the schema of the batches that hold rows of an Iceberg schema. Every field, at any depth, has
// its id in its metadata. A variant is a struct of its metadata and its unshredded value, and a geometry or geography is WKB.
func ArrowSchema(schema *iceberg.Schema) (*arrow.Schema, error) {
	fields, err := arrowFields(schema.Fields()...)
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema(fields, nil), nil
}

func arrowFields(fields ...iceberg.NestedField) ([]arrow.Field, error) {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		dataType, err := arrowType(field.Type)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", field.Name, err)
		}
		id := arrow.NewMetadata([]string{fieldIDKey}, []string{strconv.Itoa(field.ID)})
		converted[i] = arrow.Field{Name: field.Name, Type: dataType, Nullable: !field.Required, Metadata: id}
	}
	return converted, nil
}

func arrowType(icebergType iceberg.Type) (arrow.DataType, error) {
	nested, ok := icebergType.(iceberg.NestedType)
	if !ok {
		return arrowPrimitive(icebergType)
	}
	fields, err := arrowFields(nested.Fields()...)
	if err != nil {
		return nil, err
	}
	switch nested.(type) {
	case *iceberg.ListType:
		return arrow.ListOfField(fields[0]), nil
	case *iceberg.MapType:
		return arrow.MapOfFields(fields[0], fields[1]), nil
	}
	return arrow.StructOf(fields...), nil
}

func arrowPrimitive(icebergType iceberg.Type) (arrow.DataType, error) {
	switch t := icebergType.(type) {
	case iceberg.BooleanType:
		return arrow.FixedWidthTypes.Boolean, nil
	case iceberg.Int32Type:
		return arrow.PrimitiveTypes.Int32, nil
	case iceberg.Int64Type:
		return arrow.PrimitiveTypes.Int64, nil
	case iceberg.Float32Type:
		return arrow.PrimitiveTypes.Float32, nil
	case iceberg.Float64Type:
		return arrow.PrimitiveTypes.Float64, nil
	case iceberg.DecimalType:
		return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}, nil
	case iceberg.DateType:
		return arrow.FixedWidthTypes.Date32, nil
	case iceberg.TimeType:
		return arrow.FixedWidthTypes.Time64us, nil
	case iceberg.TimestampType:
		return &arrow.TimestampType{Unit: arrow.Microsecond}, nil
	case iceberg.TimestampTzType:
		return arrow.FixedWidthTypes.Timestamp_us, nil
	case iceberg.TimestampNsType:
		return &arrow.TimestampType{Unit: arrow.Nanosecond}, nil
	case iceberg.TimestampTzNsType:
		return arrow.FixedWidthTypes.Timestamp_ns, nil
	case iceberg.StringType:
		return arrow.BinaryTypes.String, nil
	case iceberg.BinaryType, iceberg.GeometryType, iceberg.GeographyType:
		return arrow.BinaryTypes.Binary, nil
	case iceberg.VariantType:
		return arrow.StructOf(arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary}, arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary}), nil
	case iceberg.FixedType:
		return &arrow.FixedSizeBinaryType{ByteWidth: t.Len()}, nil
	case iceberg.UUIDType:
		return extensions.NewUUIDType(), nil
	case iceberg.UnknownType:
		return arrow.Null, nil
	}
	return nil, fmt.Errorf("the type %s is not supported", icebergType)
}
