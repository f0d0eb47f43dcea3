package web

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn/internal/fault"
)

// contentPolicy lets a page load its own files and nothing else: no inline script or style, no frames.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const tooManyFailures = "too many wrong tokens have come from this address; check the token and try again"

type role int

const (
	stranger role = iota
	reader
	writer
)

type readOnlyKey struct{}

// readOnly reports whether the request came with the read-only token.
func readOnly(ctx context.Context) bool { return ctx.Value(readOnlyKey{}) != nil }

func (s *Server) tokenOf(r role) string {
	return [...]string{reader: s.opts.ReadToken, writer: s.opts.Token}[r]
}

// roleWhere returns the role whose token passes the test.
func (s *Server) roleWhere(matches func(token string) bool) role {
	for _, r := range []role{writer, reader} {
		if token := s.tokenOf(r); token != "" && matches(token) {
			return r
		}
	}
	return stranger
}

func (s *Server) roleOfToken(given string) role {
	given = strings.TrimSpace(given)
	return s.roleWhere(func(token string) bool { return sameSecret(given, token) })
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// identify finds who is calling, by the bearer token or else the login cookie.
// Limited means that the caller is a stranger who has failed too often.
// Only a cookie needs the backend, and it is kept if that does not answer.
func (s *Server) identify(c *gin.Context) (r role, limited bool, err error) {
	if scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		r = s.roleOfToken(token)
		return r, s.noteAttempt(c, r), nil
	}
	cookie := sessionCookie(c)
	if cookie == "" {
		return stranger, false, nil
	}
	login := s.readSession(cookie, toLogIn)
	if r = login.role; r != stranger {
		var ended bool
		if ended, err = s.app.SessionEnded(c.Request.Context(), login.claim); ended {
			r = stranger
		}
	}
	if r == stranger {
		setSessionCookie(c, "")
	}
	// A cookie is signed with the token, so a forged one is a guess like any other.
	if limited = s.noteAttempt(c, r); err != nil {
		return stranger, false, err
	}
	return r, limited, nil
}

// requireToken guards the API. It lets the read-only token use GET and nothing else.
func (s *Server) requireToken(c *gin.Context) {
	switch r, limited, err := s.identify(c); {
	case err != nil:
		s.fail(c, err)
	case limited:
		c.Header("Retry-After", "60")
		refuse(c, http.StatusTooManyRequests, tooManyFailures)
	case r == stranger:
		c.Header("WWW-Authenticate", `Bearer realm="venn"`)
		refuse(c, http.StatusUnauthorized, "send the token in the header Authorization: Bearer TOKEN")
	default:
		grant(c, r)
	}
}

// requireLogin guards the pages. It sends a stranger to the login page, and back afterwards.
func (s *Server) requireLogin(c *gin.Context) {
	if c.GetHeader("Authorization") != "" {
		s.requireToken(c)
		return
	}
	r, _, err := s.identify(c)
	if err != nil {
		s.pages.Fail(c, err)
		c.Abort()
		return
	}
	if r != stranger {
		grant(c, r)
		return
	}
	target := "/login"
	if here := c.Request.URL.RequestURI(); here != "/" {
		target += "?next=" + url.QueryEscape(here)
	}
	c.Redirect(http.StatusSeeOther, target)
	c.Abort()
}

func grant(c *gin.Context, r role) {
	if r != reader {
		return
	}
	if c.Request.Method != http.MethodGet {
		refuse(c, http.StatusForbidden, "the read-only token cannot change anything")
		return
	}
	c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), readOnlyKey{}, true))
}

var browserHeaders = http.Header{
	"Content-Security-Policy": {contentPolicy},
	"X-Content-Type-Options":  {"nosniff"},
	"Referrer-Policy":         {"same-origin"},
	"Cache-Control":           {"no-store"},
}

// trustPublicURL lets the app's own pages through the cross-origin check when a proxy rewrites the Host header.
func (s *Server) trustPublicURL() error {
	if s.opts.PublicURL != "" && s.crossOrigin.AddTrustedOrigin(strings.TrimSuffix(s.opts.PublicURL, "/")) != nil {
		return fault.Invalid("the public URL is a scheme and a host, such as https://venn.example.com, not %q", s.opts.PublicURL)
	}
	return nil
}

// protectBrowsers keeps other sites from using a visitor's login, and replies from being run as code.
func (s *Server) protectBrowsers(c *gin.Context) {
	// No browser sends a bearer token by itself, or shows the reply to a call that has one.
	if strings.HasPrefix(c.FullPath(), apiRoot) && strings.HasPrefix(c.GetHeader("Authorization"), "Bearer ") {
		return
	}
	header := c.Writer.Header()
	for name, value := range browserHeaders {
		header[name] = value
	}
	if s.crossOrigin.Check(c.Request) != nil {
		refuse(c, http.StatusForbidden, "a page from another site cannot change anything here")
	}
}
