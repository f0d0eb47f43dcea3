package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn/internal/httpconn"
)

const jsonType = "application/json"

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
			_ = json.NewEncoder(c.Writer).Encode(out) // the caller may have gone
		}
	})
}

// readBody refuses what huma would, with the same statuses.
func readBody(c *gin.Context, into any) *Problem {
	// A connection that takes no deadline is read without one.
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(bodyTimeout))
	body := json.NewDecoder(http.MaxBytesReader(c.Writer, c.Request.Body, maxBodyBytes))
	body.DisallowUnknownFields()
	err := body.Decode(into)
	if err == nil {
		if _, rest := body.Token(); errors.Is(rest, io.EOF) {
			return nil
		}
		err = errors.New("more follows the JSON value")
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return newProblem(http.StatusRequestEntityTooLarge, fmt.Sprintf("request body is too large limit=%d bytes", maxBodyBytes))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalidField(wrong.Field, "unexpected "+wrong.Value)
	}
	if quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		name, _ := strconv.Unquote(quoted)
		return invalidField(name, "unexpected property")
	}
	return newProblem(http.StatusBadRequest, "the body is not JSON: "+err.Error())
}

func invalidField(name, cause string) *Problem {
	return newProblem(http.StatusUnprocessableEntity, fmt.Sprintf("validation failed: %.80s: %s", strings.TrimSuffix("body."+name, "."), cause))
}
