package pages

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// exampleDepth stops the example of a schema that contains itself.
const exampleDepth = 5

// firstSections open the reference, in the order that a newcomer needs them. Any others follow by name.
var firstSections = []string{"Users", "Tags", "Queries", "Segments", "Jobs", "Items", "Recommendations", "Graph", "Lotteries", "Imports"}

type apiSection struct {
	Name       string
	Operations []apiOperation
}

type apiOperation struct {
	*huma.Operation
	Method, Path string
	Params       []apiField
	BodyFields   []apiField
	// Body and Reply are examples in JSON, empty where the route has none or it is a file.
	Body, Reply string
	Status      string
}

type apiField struct {
	Name, In, Type, Description string
	Required                    bool
}

// docs lays the OpenAPI document out as a reference.
func (s *Site) docs(request) (any, error) {
	api := s.host.API
	bySection := map[string][]apiOperation{}
	for _, path := range slices.Sorted(maps.Keys(api.Paths)) {
		item := api.Paths[path]
		methods := []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete}
		for i, op := range []*huma.Operation{item.Get, item.Put, item.Post, item.Delete} {
			if op != nil {
				section := cmp.Or(cmp.Or(op.Tags...), "Other")
				bySection[section] = append(bySection[section], describe(api.Components.Schemas, methods[i], path, op))
			}
		}
	}
	var sections []apiSection
	for _, name := range slices.Concat(firstSections, slices.Sorted(maps.Keys(bySection))) {
		if operations := bySection[name]; operations != nil {
			sections, bySection[name] = append(sections, apiSection{name, operations}), nil
		}
	}
	return sections, nil
}

func describe(schemas huma.Registry, method, path string, op *huma.Operation) apiOperation {
	described := apiOperation{Operation: op, Method: method, Path: path}
	for _, param := range op.Parameters {
		described.Params = append(described.Params, apiField{param.Name, param.In, typeName(schemas, param.Schema), param.Description, param.Required})
	}
	if op.RequestBody != nil {
		if body := jsonSchema(schemas, op.RequestBody.Content); body != nil {
			described.Body = indentedExample(schemas, body)
			for _, name := range slices.Sorted(maps.Keys(body.Properties)) {
				field := body.Properties[name]
				described.BodyFields = append(described.BodyFields,
					apiField{name, "body", typeName(schemas, field), field.Description, slices.Contains(body.Required, name)})
			}
		}
	}
	if statuses := slices.Sorted(maps.Keys(op.Responses)); len(statuses) > 0 {
		described.Status = statuses[0]
		if reply := jsonSchema(schemas, op.Responses[statuses[0]].Content); reply != nil {
			described.Reply = indentedExample(schemas, reply)
		}
	}
	return described
}

func jsonSchema(schemas huma.Registry, content map[string]*huma.MediaType) *huma.Schema {
	if media := content["application/json"]; media != nil && media.Schema != nil {
		return resolve(schemas, media.Schema)
	}
	return nil
}

// resolve follows a reference, and takes the first of several alternatives.
func resolve(schemas huma.Registry, schema *huma.Schema) *huma.Schema {
	switch {
	case schema == nil:
		return &huma.Schema{Type: huma.TypeString}
	case schema.Ref != "":
		return schemas.SchemaFromRef(schema.Ref)
	case len(schema.AnyOf) > 0:
		return resolve(schemas, schema.AnyOf[0])
	}
	return schema
}

func typeName(schemas huma.Registry, schema *huma.Schema) string {
	schema = resolve(schemas, schema)
	switch {
	case len(schema.Enum) > 0:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(schema.Enum), "[]"), " ", " | ")
	case schema.Type == huma.TypeArray:
		return typeName(schemas, schema.Items) + "[]"
	}
	return schema.Type
}

func indentedExample(schemas huma.Registry, schema *huma.Schema) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(example(schemas, schema, exampleDepth)) // it holds only plain values
	return strings.TrimSpace(out.String())
}

func example(schemas huma.Registry, schema *huma.Schema, depth int) any {
	schema = resolve(schemas, schema)
	switch {
	case len(schema.Examples) > 0:
		return schema.Examples[0]
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return "2030-01-31T18:00:00Z"
	}
	switch schema.Type {
	case huma.TypeObject:
		fields := map[string]any{}
		for name, field := range schema.Properties {
			fields[name] = example(schemas, field, depth-1)
		}
		return fields
	case huma.TypeArray:
		if depth <= 0 {
			return []any{}
		}
		return []any{example(schemas, schema.Items, depth-1)}
	case huma.TypeInteger, huma.TypeNumber:
		return 0
	case huma.TypeBoolean:
		return false
	}
	return "string"
}
