package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vennkit/venn/internal/httpconn"
)

const jsonType = "application/json"

// bodyRules are huma's.
var bodyRules = json.JoinOptions(json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true),
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// handleDirect is handle for the busiest route. huma parses a body twice and
// fills parameters by reflection, which costs more than a tag write itself.
func handleDirect[In, Out any](r routes, route, summary string, fn func(*gin.Context, In) (Out, error), params ...*huma.Param) {
	op := r.operation(route, summary)
	op.Parameters = params
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: schemaOf[In](r)}}}
	op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{jsonType: {Schema: schemaOf[Out](r)}}}}
	r.handlePlain(op, func(c *gin.Context) {
		httpconn.IgnoreHangUp(c.Request.Context())
		var in In
		if problem := readBody(c, &in); problem != nil {
			writeProblem(c, problem)
		} else if out, err := fn(c, in); err != nil {
			r.fail(c, err)
		} else {
			c.Header("Content-Type", jsonType)
			_ = json.MarshalWrite(c.Writer, &out) // the caller may have gone
		}
	})
}

// readBody refuses what huma would, with the same statuses.
func readBody(c *gin.Context, into any) *Problem {
	// A connection that takes no deadline is read without one.
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(bodyTimeout))
	err := json.UnmarshalRead(http.MaxBytesReader(c.Writer, c.Request.Body, maxBodyBytes), into, bodyRules)
	if err == nil {
		return nil
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return newProblem(http.StatusRequestEntityTooLarge, fmt.Sprintf("request body is too large limit=%d bytes", maxBodyBytes))
	}
	wrong, wellFormed := errors.AsType[*json.SemanticError](err)
	if !wellFormed {
		return newProblem(http.StatusBadRequest, "the body is not JSON: "+err.Error())
	}
	cause := "unexpected " + kindNames[wrong.JSONKind]
	if errors.Is(err, json.ErrUnknownName) {
		cause = "unexpected property"
	}
	field := "body" + strings.ReplaceAll(string(wrong.JSONPointer), "/", ".")
	return newProblem(http.StatusUnprocessableEntity, fmt.Sprintf("validation failed: %.80s: %s", field, cause))
}

var kindNames = map[jsontext.Kind]string{'"': "string", '0': "number", 't': "bool", 'f': "bool", '[': "array", '{': "object"}
