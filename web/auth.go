package web

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
)

type role int

const (
	stranger role = iota
	reader
	writer
)

type readOnlyKey struct{}

// readOnly reports whether the request came with the read-only token.
func readOnly(ctx context.Context) bool { return ctx.Value(readOnlyKey{}) != nil }

func (s *Server) roleOfToken(token string) role {
	switch {
	case token == "":
		return stranger
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.opts.Token)) == 1:
		return writer
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.opts.ReadToken)) == 1:
		return reader
	}
	return stranger
}

func (s *Server) roleOf(r *http.Request) role {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return stranger
	}
	return s.roleOfToken(strings.TrimSpace(token))
}

// requireToken lets the read-only token use GET and nothing else.
func (s *Server) requireToken(c *gin.Context) {
	switch s.roleOf(c.Request) {
	case stranger:
		c.Header("WWW-Authenticate", `Bearer realm="venn"`)
		refuse(c, http.StatusUnauthorized, "send the token in the header Authorization: Bearer TOKEN")
	case reader:
		if c.Request.Method != http.MethodGet {
			refuse(c, http.StatusForbidden, "the read-only token cannot change anything")
			return
		}
		c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), readOnlyKey{}, true))
	}
}
