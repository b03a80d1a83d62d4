//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"gridstake/internal/testonly/servertest"
)

// The tests in this file use openapi.yaml as client generators do, with their default settings.

func specOperations(t *testing.T) (operations []*openapi3.Operation) {
	t.Helper()
	spec, err := servertest.Spec()
	must(t, err)
	for _, item := range spec.Paths.Map() {
		operations = slices.AppendSeq(operations, maps.Values(item.Operations()))
	}
	return operations
}

// jsonBodyOf returns nil for an operation that takes no JSON.
func jsonBodyOf(operation *openapi3.Operation) *openapi3.MediaType {
	if operation.RequestBody == nil {
		return nil
	}
	return operation.RequestBody.Value.Content["application/json"]
}

// eachSpecExample calls a function with each example of a JSON request.
func eachSpecExample(t *testing.T, use func(operationID string, body []byte)) {
	t.Helper()
	for _, operation := range specOperations(t) {
		body := jsonBodyOf(operation)
		if body == nil {
			continue
		}
		var examples []any
		if body.Example != nil {
			examples = append(examples, body.Example)
		}
		for _, named := range body.Examples {
			examples = append(examples, named.Value.Value)
		}
		if len(examples) == 0 {
			t.Errorf("%s has no example", operation.OperationID)
		}
		for _, value := range examples {
			text, err := json.Marshal(value)
			must(t, err)
			use(operation.OperationID, text)
		}
	}
}

// generatorTraps finds the optional fields that a generated client would send, or require, although they are not set.
func generatorTraps(path string, schema *openapi3.Schema) (traps []string) {
	for name, property := range schema.Properties {
		field, path := property.Value, path+"."+name
		traps = append(traps, generatorTraps(path, field)...)
		isNullable := field.Nullable || field.Type.Includes("null")
		switch {
		case slices.Contains(schema.Required, name):
		case field.Default != nil:
			traps = append(traps, path+" has a default, so openapi-typescript makes it required")
		case isNullable && field.Extensions["x-omitempty"] != true:
			traps = append(traps, path+" is nullable without x-omitempty, so oapi-codegen sends null")
		case field.Type.Includes("array") && !isNullable:
			traps = append(traps, path+" is an array that is not nullable, so a Java client sends []")
		}
	}
	for _, part := range slices.Concat(schema.OneOf, schema.AnyOf, schema.AllOf, openapi3.SchemaRefs{schema.Items}) {
		if part != nil {
			traps = append(traps, generatorTraps(path, part.Value)...)
		}
	}
	return traps
}

func TestNoOptionalFieldOfARequestTrapsAGenerator(t *testing.T) {
	t.Parallel()
	for _, operation := range specOperations(t) {
		if body := jsonBodyOf(operation); body != nil {
			for _, trap := range generatorTraps(operation.OperationID, body.Schema.Value) {
				t.Error(trap)
			}
		}
		for _, parameter := range operation.Parameters {
			if parameter.Value.Schema.Value.Default != nil {
				t.Errorf("%s: %s has a default, which a client would send", operation.OperationID, parameter.Value.Name)
			}
		}
	}
}

func TestEachGeneratorTrapIsFound(t *testing.T) {
	t.Parallel()
	for _, field := range []string{`{"type":["string","null"]}`, `{"default":true}`, `{"type":"array"}`} {
		var schema openapi3.Schema
		must(t, json.Unmarshal([]byte(`{"items":{"oneOf":[{"properties":{"a":`+field+`}}]}}`), &schema))
		if traps := generatorTraps("body", &schema); len(traps) != 1 {
			t.Errorf("%s has the traps %q", field, traps)
		}
	}
}

// startGenerating copies a project that pins a generator, and downloads that.
// The function that it returns requires that the client has changed closes_at on ceres, and no other rule.
func startGenerating(t *testing.T, project, download string) (_ terminal, wantOneRuleChanged func()) {
	t.Helper()
	if testing.Short() {
		t.Skip("it downloads and runs a generator")
	}
	_, admin, term := startForAdmin(t, true)
	must(t, os.CopyFS(term.dir, os.DirFS(project)))
	term.write("openapi.yaml", admin.Get(t, "/openapi.yaml").Body)
	if output, err := term.command(download).CombinedOutput(); err != nil {
		t.Skipf("the generator cannot be downloaded: %s", output)
	}
	const rules = `{"bounds":{"x":0,"y":0,"width":9,"height":9},"opens_at":"2099-01-01T00:00:00Z","max_side":5,
		"max_claims_per_owner":3,"allow_overlaps":true,"hold_seconds":600,"admin_only":true}`
	want := servertest.Decode[map[string]any](t, admin.Do(t, "PUT", "/asteroids/ceres", rules, 201))
	want["closes_at"] = "2100-01-01T00:00:00Z"
	return term, func() {
		t.Helper()
		got := servertest.Decode[map[string]any](t, admin.Get(t, "/asteroids/ceres"))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("the asteroid is %v, and should be %v", got, want)
		}
	}
}

func TestAGeneratedGoClient(t *testing.T) {
	t.Parallel()
	term, wantOneRuleChanged := startGenerating(t, "testdata/client", "go mod download")
	var examples strings.Builder
	eachSpecExample(t, func(operationID string, body []byte) {
		name := strings.ToUpper(operationID[:1]) + operationID[1:]
		fmt.Fprintf(&examples, "roundTrip[%sJSONRequestBody](%q)\n", name, body)
	})
	term.write("examples.go", "package main\nfunc checkExamples() {\n"+examples.String()+"}\n")

	term.run("go tool oapi-codegen -generate types,client -package main -o client.go openapi.yaml && go run .",
		"granted 2 to ada, longest side 10", "rejected: plot_taken by 2", "staked true, last true",
		"rejected: mismatch at 0", "split between ada and cy", "BLACK owns 3 points", "B+1.5", "5 tiles")
	wantOneRuleChanged()
}

// TestAGeneratedTypeScriptClient also checks the JSDoc types of examples/client.mjs.
func TestAGeneratedTypeScriptClient(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "npm")
	term, wantOneRuleChanged := startGenerating(t, "testdata/typescript", "npm ci --ignore-scripts")
	var examples strings.Builder
	eachSpecExample(t, func(operationID string, body []byte) {
		fmt.Fprintf(&examples, "(%s) satisfies Body<%q>;\n", body, operationID)
	})
	term.write("examples.ts", `import type {Body} from "./main.js";`+"\n"+examples.String())

	term.run("npx openapi-typescript openapi.yaml -o api.d.ts && npx tsc && node out/main.js",
		"granted 2 to ada", "rejected: plot_taken by 2", "B+1.5")
	wantOneRuleChanged()
}
