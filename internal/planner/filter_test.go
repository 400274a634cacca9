package planner

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

func typeNamed(t *testing.T, name string) (*iceberg.Schema, iceberg.Type) {
	t.Helper()
	var schema iceberg.Schema
	if err := schema.UnmarshalJSON([]byte(`{"type":"struct","fields":[{"id":1,"name":"a","required":false,"type":"` + name + `"},
		{"id":2,"name":"s","required":false,"type":{"type":"struct","fields":[{"id":3,"name":"b","required":false,"type":"` + name + `"}]}}]}`)); err != nil {
		t.Fatal(err)
	}
	return &schema, schema.Field(0).Type
}

func parse(t *testing.T, typeName, text string) (condition, error) {
	t.Helper()
	schema, _ := typeNamed(t, typeName)
	return parseFilter([]byte(strings.ReplaceAll(text, "'", `"`)), newColumns(schema, false))
}

func only(v value) spans {
	return func(int, iceberg.Type) span { return span{lower: v, upper: v, mayHaveValue: true} }
}

func TestEachFormOfALiteralMeansOneValue(t *testing.T) {
	const second = int64(1e6)
	for _, c := range []struct {
		typeName string
		is, not  value
		forms    []string
	}{
		{"boolean", int64(1), int64(0), []string{`true`, `'true'`}},
		{"long", int64(math.MaxInt64), int64(math.MaxInt64 - 1), []string{`9223372036854775807`, `{'type':'literal','value':9223372036854775807,'data-type':'long'}`}},
		{"int", int64(20), int64(2), []string{`20`, `20.0`, `'2E+1'`}},
		{"float", float64(float32(0.1)), 0.1, []string{`0.1`, `'0.1'`}},
		{"double", math.Inf(1), 1.0, []string{`'Infinity'`}},
		{"decimal(9,2)", decimal128.FromI64(-150), decimal128.FromI64(-15), []string{`'-1.50'`, `'-1.5'`, `-1.5`}},
		{"date", int64(-1), int64(0), []string{`-1`, `'1969-12-31'`}},
		{"time", 60 * second, int64(60), []string{`60000000`, `'00:01'`, `'00:01:00.000000'`}},
		{"timestamptz", second, int64(1), []string{`1000000`, `'1970-01-01T00:00:01'`, `'1970-01-01T02:00:01+02:00'`}},
		{"timestamp_ns", int64(1), int64(0), []string{`'1970-01-01T00:00:00.000000001'`}},
		{"binary", "\xffA", "FF41", []string{`'FF41'`, `'ff41'`}},
		{"fixed[1]", "\xff", "\x00", []string{`'FF'`}},
		{"uuid", string(uuid.Max[:]), string(uuid.Nil[:]), []string{`'` + uuid.Max.String() + `'`}},
	} {
		for _, form := range c.forms {
			filter, err := parse(t, c.typeName, `{'type':'eq','term':'a','value':`+form+`}`)
			if err != nil || !filter.mayMatch(only(c.is)) || filter.mayMatch(only(c.not)) {
				t.Errorf("%s as %s: %v", form, c.typeName, err)
			}
		}
	}
}

func TestEachFormOfAPredicatePrunes(t *testing.T) {
	for _, form := range []string{
		`{'type':'lt','term':'S.B','value':5}`,
		`{'type':'lt','term':{'type':'reference','term':'a'},'value':5}`,
		`{'type':'lt','term':{'type':'transform','transform':'identity','term':'a'},'value':5}`,
		`{'type':'lt','left':{'type':'reference','id':3},'right':5}`,
		`{'type':'not','child':{'type':'lt-eq','left':5,'right':{'type':'reference','name':'a'}}}`,
		`{'type':'in','child':{'type':'reference','name':'a'},'values':{'type':'literals','data-type':'int','values':[9,4,1]}}`,
		`{'type':'not','child':{'type':'or','left':{'type':'false'},'right':{'type':'in','term':'a','values':[5,6]}}}`,
	} {
		if filter, err := parse(t, "int", form); err != nil || !filter.mayMatch(only(int64(4))) || filter.mayMatch(only(int64(5))) {
			t.Errorf("%s: %v", form, err)
		}
	}
}

func TestWhatCannotBeJudgedPrunesNothingEvenUnderANot(t *testing.T) {
	for _, c := range [][2]string{
		{"int", `{'type':'lt','term':'a','value':1.5}`},
		{"int", `{'type':'lt','term':'a','value':1099511627776}`},
		{"int", `{'type':'is-null','term':'s'}`},
		{"int", `{'type':'eq','left':{'type':'reference','id':1},'right':{'type':'reference','id':3}}`},
		{"date", `{'type':'eq','left':{'type':'apply','function':'year','arguments':[{'type':'reference','id':1}]},'right':2024}`},
		{"date", `{'type':'gt','term':'a','value':'1970-01-01T12:00:00'}`},
		{"timestamp_ns", `{'type':'lt','term':'a','value':7}`},
	} {
		for _, form := range []string{c[1], `{'type':'not','child':` + c[1] + `}`} {
			if filter, err := parse(t, c[0], form); err != nil || !filter.mayMatch(only(int64(1))) {
				t.Errorf("%s: %v", form, err)
			}
		}
	}
}

func TestABadFilterIsNamed(t *testing.T) {
	for form, cause := range map[string]string{
		`7`:                                                      "a predicate must be",
		`{'type':'and','left':true}`:                             "a predicate must be",
		`{'type':'eq','value':1}`:                                "lacks its",
		`{'type':'eq','term':'a'}`:                               "a literal must be",
		`{'type':'eq','term':'a','value':'x'}`:                   `"x" is not a value of the type int`,
		`{'type':'eq','term':'a','value':1e99999}`:               "is not a value",
		`{'type':'in','term':'a'}`:                               `need "values"`,
		`{'type':'starts-with','term':'a','value':1}`:            `Invalid filter on "a"`,
		`{'type':'is-null','child':{'type':'reference','id':9}}`: "no field with the id 9",
		`{'type':'is-null','term':{'type':'transform','transform':'day','term':'a'}}`: `cannot apply "day"`,
	} {
		if _, err := parse(t, "int", form); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", form, err, cause)
		}
	}
}

func TestAFilterReachesPartitionsThroughTheirTransforms(t *testing.T) {
	const bucket = `{'type':'apply','function':{'catalog':'iceberg_functions','identifier':['bucket']},'arguments':[8,{'type':'reference','id':1}]}`
	for _, c := range []struct {
		typeName, transform, filter string
		partition                   value
		want                        bool
	}{
		{"int", "bucket[8]", `{'type':'eq','left':` + bucket + `,'right':3}`, int64(3), true},
		{"int", "bucket[8]", `{'type':'eq','left':` + bucket + `,'right':3}`, int64(4), false},
		{"int", "bucket[4]", `{'type':'eq','left':` + bucket + `,'right':3}`, int64(2), true},
		{"int", "truncate[10]", `{'type':'gt','term':'a','value':9}`, int64(0), false},
		{"int", "truncate[10]", `{'type':'gt','term':'a','value':-2147483648}`, int64(0), true},
		{"timestamp", "hour", `{'type':'lt','term':'a','value':9223372036854775807}`, int64(5), true},
		{"timestamp", "day", `{'type':'lt','term':'a','value':'1970-01-02T00:00:00'}`, int64(1), false},
		// Iceberg 0.10 wrote the day before 1970 as day 0.
		{"timestamp", "day", `{'type':'lt','term':'a','value':0}`, int64(0), true},
		{"timestamp", "identity", `{'type':'gt','term':'a','value':1000}`, int64(microsPerDay), true},
		{"double", "identity", `{'type':'not-eq','term':'a','value':0}`, math.Copysign(0, -1), true},
		{"double", "identity", `{'type':'gt','term':'a','value':1}`, math.NaN(), true},
		{"string", "identity", `{'type':'not-eq','term':'a','value':'x'}`, nil, true},
		{"string", "identity", `{'type':'eq','term':'a','value':'x'}`, nil, false},
	} {
		filter, err := parse(t, c.typeName, c.filter)
		transform, _ := iceberg.ParseTransform(c.transform)
		if err != nil {
			t.Fatal(err)
		}
		_, source := typeNamed(t, c.typeName)
		l := &layout{fields: []partitionField{{iceberg.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Transform: transform}, transform.ResultType(source)}}}
		held := manifest.Value{Bytes: bytesOf(l.fields[0].resultType, c.partition), Null: c.partition == nil}
		f := &file{Entry: &manifest.Entry{File: manifest.File{Partition: manifest.Partition{held}}}, layout: l}
		if filter.project(l).mayMatch(f.partitionSpan) != c.want {
			t.Errorf("%s of %s under %s: want %v for %v", c.transform, c.typeName, c.filter, c.want, c.partition)
		}
	}
}

func TestTheBoundsOfUUIDsAreTrustedInNeitherOrder(t *testing.T) {
	filter, err := parse(t, "uuid", `{'type':'eq','term':'a','value':'`+uuid.Nil.String()+`'}`)
	signed := span{lower: string(uuid.Max[:]), upper: string(uuid.Nil[:]), mayHaveValue: true}
	if err != nil || !filter.mayMatch(func(int, iceberg.Type) span { return signed }) {
		t.Errorf("the file was pruned (%v)", err)
	}
}

func TestPartitionValuesAreSpelledAsSingleValues(t *testing.T) {
	for _, c := range []struct {
		typeName string
		raw      string
		want     string
	}{
		{"float", "\x00\x00\x80\x3f", `1.0`}, {"double", "\x00\x00\x00\x3f", `0.5`}, {"double", "\x00\x00\x00\x00\x00\x00\xf0\xff", `"-Infinity"`},
		{"decimal(38,2)", "\x80\x00\x00\x00\x00\x00\x00\x01", `"-92233720368547758.07"`},
		{"uuid", string(uuid.Max[:]), `"ffffffff-ffff-ffff-ffff-ffffffffffff"`}, {"fixed[2]", "\x01\xab", `"01AB"`},
		{"timestamptz_ns", long(-1), `"1969-12-31T23:59:59.999999999+00:00"`}, {"boolean", "\x01", `true`},
		{"timestamp", long(1)[:4], `"1970-01-02T00:00:00.000000"`}, {"string", "<", `"\u003c"`}, {"int", "", `null`},
	} {
		_, kind := typeNamed(t, c.typeName)
		v := valueOf(kind, c.raw)
		if text, err := marshal(spell(kind, v)); err != nil || string(text) != c.want {
			t.Errorf("%s %q: got %s, %v", c.typeName, c.raw, text, err)
		}
		if v != nil && valueOf(kind, bytesOf(kind, v)) != v {
			t.Errorf("%s %q is written as %q", c.typeName, c.raw, bytesOf(kind, v))
		}
	}
}
