// Package infra generates template.yaml, the SAM template, from the endpoint
// table, so that a route cannot be served without being deployed under a role
// that allows what it needs and no more. It also generates the reference
// pages of the template and of the properties.
//
// It may import every floor but cli.
package infra

import (
	"bytes"
	"embed"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/auth"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/server/lambda"
	"github.com/serac-catalog/serac/internal/server/rest"
)

//go:embed sections/*.yaml.tmpl
var sections embed.FS

// function is what the template says about one function of the API.
type function struct{ rest.Function }

// ID starts the logical ids of the function, its role and its permission.
// CloudFormation replaces a resource whose id changes.
func (f function) ID() string { return strings.ToUpper(f.Name[:1]) + f.Name[1:] }

// CanStream reports whether the function's replies can hold a metadata file, and so
// outgrow a buffered reply.
func (f function) CanStream() bool {
	replies := slices.ContainsFunc(f.Endpoints, func(e rest.Endpoint) bool { return e.Method != http.MethodDelete })
	return f.Needs.Has(rest.ReadFiles) && replies && !f.Plans()
}

// StreamTimeout is how long the function may take when it streams.
func (function) StreamTimeout() time.Duration { return lambda.StreamTimeout }

// Plans reports whether the function is the planner's binary.
func (f function) Plans() bool { return f.Needs.Has(rest.PlanScans) }

// Vends reports whether the function hands out keys to files, or signs with them.
func (f function) Vends() bool { return f.Needs.Has(rest.VendKeys) }

// UsesStorageRoles reports whether the function must assume the role of a warehouse that has one.
func (f function) UsesStorageRoles() bool { return f.touchesFiles() || f.Vends() }

func (f function) touchesFiles() bool { return f.Needs&(rest.ReadFiles|rest.WriteFiles) != 0 }

type route struct {
	rest.Endpoint
	Function function
}

// stack is what the sections are filled in with.
type stack struct {
	Functions            []function
	Paths                map[string][]route
	Refusals             []refusal
	Alarms, MirrorAlarms []alarm
	// LogsKey is for the roles that are spelled out in a section.
	LogsKey statement
}

// api is one of the two REST APIs over the functions.
type api struct {
	stack
	// Bearer is set for the one that leaves authentication to the functions.
	Bearer bool
}

// API returns what the section of a REST API is filled in with.
func (s stack) API(bearer bool) api { return api{s, bearer} }

var sectionFuncs = template.FuncMap{
	"lower": strings.ToLower,
	"pair":  func(a, b string) []string { return []string{a, b} },
	// arn spells the ARN of a logical id for !Sub, whose braces clash with ours.
	"arn":             func(id ...string) string { return "${" + strings.Join(id, "") + ".Arn}" },
	"warehouseBucket": func() string { return warehouseBucket },
	"warehouseFiles":  func() string { return warehouseFiles },
	// These spell the filters of the stream and of the bus.
	"journalPrefix":        func() string { return item.JournalPrefix },
	"requestedPartition":   func() string { return item.RequestedPartition },
	"atOnce":               func() string { return item.AtOnce },
	"maintenancePrincipal": func() string { return auth.MaintenancePrincipal },
}

// Template returns the text of template.yaml.
func Template(functions []rest.Function) ([]byte, error) {
	parsed, err := template.New("").Funcs(sectionFuncs).ParseFS(sections, "sections/*.yaml.tmpl")
	if err != nil {
		return nil, fmt.Errorf("parse the template's sections: %w", err)
	}
	s := stack{Paths: map[string][]route{}, Refusals: refusals, Alarms: alarms, MirrorAlarms: mirrorAlarms, LogsKey: logsKey}
	for _, f := range functions {
		s.Functions = append(s.Functions, function{f})
		for _, e := range f.Endpoints {
			path := GatewayPath(e.Path)
			s.Paths[path] = append(s.Paths[path], route{e, function{f}})
		}
	}
	var text bytes.Buffer
	if err := parsed.ExecuteTemplate(&text, "stack.yaml.tmpl", s); err != nil {
		return nil, fmt.Errorf("fill in the template: %w", err)
	}
	return text.Bytes(), nil
}

// GatewayPath spells a route for the API's definition. SAM CLI's gateway does not start if
// the name of a parameter has a dash.
func GatewayPath(path string) string {
	return parameter.ReplaceAllStringFunc(path, func(name string) string { return strings.ReplaceAll(name, "-", "_") })
}

var parameter = regexp.MustCompile(`\{[^}]*\}`)
