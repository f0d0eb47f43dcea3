// Package web is Venn over HTTP: the JSON API, the pages and who may use them.
// It translates requests to calls on a venn.App and holds no other logic.
package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/fault"
)

// Options configure the handler.
type Options struct {
	// Token may do everything. It is required.
	Token string
	// ReadToken, if set, can change nothing and sees no voucher codes.
	ReadToken string
	Logger    *slog.Logger
}

// Server is the HTTP handler for an app.
type Server struct {
	app    *venn.App
	opts   Options
	logger *slog.Logger
	// router takes routes that need no token; apiGroup is /api/v1 behind the token, for streams.
	router   *gin.Engine
	apiGroup *gin.RouterGroup
	api      huma.API
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns the handler for an app.
func New(app *venn.App, opts Options) (*Server, error) {
	if opts.Token == "" {
		return nil, fault.Invalid("the web app needs a token")
	}
	if opts.Token == opts.ReadToken {
		return nil, fault.Invalid("the read-only token must differ from the main token")
	}
	s := &Server{app: app, opts: opts, logger: cmp.Or(opts.Logger, slog.Default()), router: gin.New()}
	s.router.UseEscapedPath, s.router.UnescapePathValues = true, false
	s.router.RedirectTrailingSlash, s.router.HandleMethodNotAllowed = false, true
	if err := s.router.SetTrustedProxies(nil); err != nil {
		return nil, err
	}
	s.router.Use(s.recoverPanic, unescapeParams)
	s.router.NoRoute(func(c *gin.Context) { refuse(c, http.StatusNotFound, "there is no such route") })
	s.router.NoMethod(func(c *gin.Context) {
		refuse(c, http.StatusMethodNotAllowed, "this route does not take "+c.Request.Method)
	})
	s.apiGroup = s.router.Group(apiRoot, s.requireToken)
	s.api = newAPI(s.router, s.apiGroup)

	s.userRoutes()
	s.tagRoutes()
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// unescapeParams stands in for Gin's own unescaping, which would turn the tag "c++" into "c  ".
func unescapeParams(c *gin.Context) {
	for i, param := range c.Params {
		// The value is a segment of URL.EscapedPath, so it is validly escaped.
		c.Params[i].Value, _ = url.PathUnescape(param.Value)
	}
}
