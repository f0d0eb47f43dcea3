package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"runtime/debug"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn/internal/fault"
)

const (
	problemType = "application/problem+json"
	// mostDetails bounds how many validation failures one problem lists.
	mostDetails = 5
)

// Problem is an RFC 9457 problem document.
type Problem struct {
	Title    string `json:"title"`
	Status   int    `json:"status"`
	Detail   string `json:"detail"`
	Position int    `json:"position,omitempty" doc:"The character of the query, from 1, where the mistake is"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus gives huma the reply's status.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType gives huma the reply's media type.
func (p *Problem) ContentType(string) string { return problemType }

func newProblem(status int, detail string) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: detail}
}

func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		separator := ": "
		for _, cause := range causes[:min(len(causes), mostDetails)] {
			var detail *huma.ErrorDetail
			if errors.As(cause, &detail) {
				message += separator + detail.Location + ": " + detail.Message
				separator = "; "
			}
		}
		return newProblem(status, message)
	}
}

var statusOfKind = map[error]int{
	fault.ErrInvalid:     http.StatusBadRequest,
	fault.ErrTooLarge:    http.StatusRequestEntityTooLarge,
	fault.ErrNotFound:    http.StatusNotFound,
	fault.ErrConflict:    http.StatusConflict,
	fault.ErrUnavailable: http.StatusServiceUnavailable,
}

// problemOf turns an error into what the caller may see, and logs the rest.
func (s *Server) problemOf(err error) *Problem {
	var (
		problem *Problem
		known   *fault.Error
	)
	switch {
	case errors.As(err, &problem):
		return problem
	case fault.IsRefusal(err) && errors.As(err, &known):
		problem = newProblem(statusOfKind[known.Kind], err.Error())
		problem.Position = known.Position
		return problem
	case errors.As(err, &known):
		s.logger.Warn("request failed", "error", err)
		return newProblem(statusOfKind[known.Kind], known.Message)
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return newProblem(http.StatusServiceUnavailable, "the request was stopped before it finished")
	}
	s.logger.Error("request failed", "error", err)
	return newProblem(http.StatusInternalServerError, "something went wrong; the server's log has the cause")
}

// fail ends a plain Gin request with the problem document for err.
func (s *Server) fail(c *gin.Context, err error) { writeProblem(c, s.problemOf(err)) }

func refuse(c *gin.Context, status int, detail string) { writeProblem(c, newProblem(status, detail)) }

func writeProblem(c *gin.Context, problem *Problem) {
	c.Abort()
	c.Header("Content-Type", problemType)
	c.Status(problem.Status)
	_ = json.NewEncoder(c.Writer).Encode(problem) // the caller may have gone
}

// recoverPanic answers 500, and lets http.ErrAbortHandler through so that a broken download looks broken.
func (s *Server) recoverPanic(c *gin.Context) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
			s.logger.Error("panic", "route", c.FullPath(), "cause", cause, "stack", string(debug.Stack()))
			if !c.Writer.Written() {
				refuse(c, http.StatusInternalServerError, "something went wrong; the server's log has the cause")
				return
			}
		}
		panic(http.ErrAbortHandler)
	}()
	c.Next()
}
