package datafile

import (
	"strings"

	parquetmeta "github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"
)

// annotate gives variants and shapes their logical types, as Java does. The encoder saw only structs and bytes.
func (f *Format) annotate(footer *parquetmeta.FileMetaData) error {
	for _, element := range footer.FileMetaData.Schema {
		if !element.IsSetFieldID() {
			continue
		}
		kind, _ := f.schema.FindTypeByID(int(element.GetFieldID()))
		switch t := kind.(type) {
		case iceberg.VariantType:
			allocate(&allocate(&element.LogicalType).VARIANT).SpecificationVersion = new(int8(1))
		case iceberg.GeometryType:
			allocate(&allocate(&element.LogicalType).GEOMETRY).Crs = new(t.CRS())
		case iceberg.GeographyType:
			geography := allocate(&allocate(&element.LogicalType).GEOGRAPHY)
			geography.Crs = new(t.CRS())
			if err := allocate(&geography.Algorithm).UnmarshalText([]byte(strings.ToUpper(t.Algorithm()))); err != nil {
				return err
			}
		}
	}
	return nil
}

// isOrdered reports whether the least and greatest stored values are bounds. The parts of a variant have no type.
func isOrdered(t iceberg.Type) bool {
	switch t.(type) {
	case nil, iceberg.GeometryType, iceberg.GeographyType:
		return false
	}
	return true
}
