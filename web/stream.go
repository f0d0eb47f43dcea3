package web

import (
	"io"
	"maps"
	"mime"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn/internal/fault"
)

var ginPath = strings.NewReplacer("{", ":", "}", "")

// handleStream registers a route whose request or reply is not one JSON value.
func (r routes) handleStream(op huma.Operation, handlers ...gin.HandlerFunc) {
	r.handlePlain(op, append([]gin.HandlerFunc{r.admitTransfer}, handlers...)...)
}

// handlePlain registers a plain Gin route, and describes it.
func (r routes) handlePlain(op huma.Operation, handlers ...gin.HandlerFunc) {
	op.Responses["default"] = &huma.Response{Description: "Error", Content: map[string]*huma.MediaType{problemType: {Schema: schemaOf[Problem](r)}}}
	r.api.OpenAPI().AddOperation(&op)
	r.apiGroup.Handle(op.Method, ginPath.Replace(op.Path), handlers...)
}

// sendFile replies with what write writes, as a download.
func (s *Server) sendFile(c *gin.Context, name, mediaType string, write func(io.Writer) error) {
	c.Header("Content-Type", mediaType)
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	err := write(c.Writer)
	if err == nil {
		return
	}
	problem := s.problemOf(err)
	if c.Writer.Written() {
		panic(http.ErrAbortHandler) // the reply gets no last chunk, so it cannot pass for a whole file
	}
	c.Header("Content-Disposition", "")
	writeProblem(c, problem)
}

func schemaOf[T any](r routes) *huma.Schema {
	return r.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// A queryParam is a parameter of a plain Gin route. Its target points to a
// string, a list of strings, a bool, an int or a float64.
type queryParam struct {
	name   string
	target any
	doc    string
}

func describeParams(params []queryParam) []*huma.Param {
	described := make([]*huma.Param, len(params))
	for i, p := range params {
		schema := huma.SchemaFromType(huma.NewMapRegistry("", huma.DefaultSchemaNamer), reflect.TypeOf(p.target).Elem())
		described[i] = &huma.Param{Name: p.name, In: "query", Description: p.doc, Schema: schema}
	}
	return described
}

// readParams fills the targets. It refuses a parameter that is neither theirs nor
// one of the others, since a misspelt dry_run or mailing must not pass unnoticed.
func readParams(c *gin.Context, params []queryParam, others ...string) error {
	query := c.Request.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		at := slices.IndexFunc(params, func(p queryParam) bool { return p.name == name })
		if at < 0 && slices.Contains(others, name) {
			continue
		} else if at < 0 {
			return fault.Invalid("this route takes no parameter %.40q", name)
		}
		var err error
		switch value := query.Get(name); target := params[at].target.(type) {
		case *string:
			*target = value
		case *[]string:
			*target = query[name]
		case *bool:
			*target, err = strconv.ParseBool(value)
		case *int:
			*target, err = strconv.Atoi(value)
		case *float64:
			*target, err = strconv.ParseFloat(value, 64)
		}
		if err != nil {
			return fault.Invalid("%.40q is not a value for %s", query.Get(name), name)
		}
	}
	return nil
}
