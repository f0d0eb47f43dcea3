package web

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
)

const (
	apiRoot = "/api/v1"
	// maxBodyBytes holds 100,000 ids of the greatest length.
	maxBodyBytes = 32 << 20
	bodyTimeout  = time.Minute
)

func init() { huma.DefaultArrayNullable = false }

func newAPI(router *gin.Engine, group *gin.RouterGroup) huma.API {
	config := huma.DefaultConfig("Venn", venn.Version)
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Servers = []*huma.Server{{URL: apiRoot}}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	// What curl sends with -d, unless told otherwise.
	config.Formats = map[string]huma.Format{
		jsonType: huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat,
		"application/x-www-form-urlencoded": huma.DefaultJSONFormat,
	}
	group.Use(keepParams)
	return humagin.NewWithGroup(router, group, config)
}

// keepParams stands guard over net/url, which drops in silence a parameter with a bare ; or %.
// A filter or an option must never just vanish, so the first is taken as text and the second refused.
func keepParams(c *gin.Context) {
	query := &c.Request.URL.RawQuery
	*query = strings.ReplaceAll(*query, ";", "%3B")
	if _, err := url.PathUnescape(*query); err != nil {
		refuse(c, http.StatusBadRequest, "a % in the URL's parameters must be written as %25")
	}
}

// routes registers the operations of one section of the API reference.
type routes struct {
	*Server
	section string
}

func (s *Server) section(name string) routes { return routes{s, name} }

// operation describes a route given as "METHOD /path/{param}".
func (r routes) operation(route, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	return huma.Operation{
		OperationID: huma.GenerateOperationID(method, path, struct{}{}), Method: method, Path: path, Summary: summary,
		Tags: []string{r.section}, MaxBodyBytes: maxBodyBytes, BodyReadTimeout: bodyTimeout,
	}
}

type reply[T any] struct{ Body T }

// handle registers a route that replies 200 with fn's result as JSON.
func handle[In, Out any](r routes, route, summary string, fn func(context.Context, *In) (Out, error)) {
	op := r.operation(route, summary)
	if op.Method == http.MethodGet {
		fn = limitRead(r.Server, fn)
	}
	huma.Register(r.api, op, func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := fn(ctx, in)
		if err != nil {
			return nil, r.problemOf(err)
		}
		return &reply[Out]{out}, nil
	})
}

// handleEmpty registers a route that replies 204.
func handleEmpty[In any](r routes, route, summary string, fn func(context.Context, *In) error) {
	op := r.operation(route, summary)
	op.DefaultStatus = http.StatusNoContent
	huma.Register(r.api, op, func(ctx context.Context, in *In) (*struct{}, error) {
		if err := fn(ctx, in); err != nil {
			return nil, r.problemOf(err)
		}
		return &struct{}{}, nil
	})
}

// PageParams are the query parameters of every list. Embedded parameter structs must be exported for huma to see them.
type PageParams struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"Most items to return"`
	Cursor string `query:"cursor" doc:"The next field of the page before"`
}

func (p PageParams) page() venn.Page { return venn.Page(p) }

// bodyID is an id in a request body. A JSON integer is taken digit for digit.
type bodyID string

func (id *bodyID) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(id))
	}
	if strings.ContainsAny(string(data), ".eE") {
		return &json.UnsupportedValueError{Str: string(data) + " is not an id; send ids as strings"}
	}
	*id = bodyID(data)
	return nil
}

func (bodyID) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeInteger}}}
}

func idStrings(ids []bodyID) []string {
	strs := make([]string, len(ids))
	for i, id := range ids {
		strs[i] = string(id)
	}
	return strs
}
