// Package web is Venn over HTTP: the JSON API, the pages and who may use them.
// It translates requests to calls on a venn.App and holds no other logic.
package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/web/pages"
)

// Options configure the handler.
type Options struct {
	// Token may do everything. It is required.
	Token string
	// ReadToken, if set, can change nothing and sees no voucher codes.
	ReadToken string
	// PublicURL is where users reach the app, if a proxy stands in front of it.
	PublicURL string
	// Demo marks the pages as showing generated data.
	Demo bool
	// TrustedProxies are the addresses and CIDR ranges whose X-Forwarded-For header is believed.
	TrustedProxies []string
	// MaxRequests is how many requests may be in flight before more get a 503; the default is 1,024.
	MaxRequests int
	// ReadTimeout bounds a request that reads JSON; the default is 30 seconds.
	ReadTimeout time.Duration
	Logger      *slog.Logger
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

	inFlight                          atomic.Int64
	bodyBytes, transfers, entriesHeld *semaphore.Weighted
	times                             requestTimes

	crossOrigin http.CrossOriginProtection
	pages       *pages.Site
	failures    failureLog
	loginCodes  expiringSet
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
	s.bodyBytes, s.transfers, s.entriesHeld = semaphore.NewWeighted(bodyBudget), semaphore.NewWeighted(maxTransfers), semaphore.NewWeighted(entryBudget)
	s.router.UseEscapedPath, s.router.UnescapePathValues = true, false
	s.router.RedirectTrailingSlash, s.router.HandleMethodNotAllowed = false, true
	if err := s.router.SetTrustedProxies(opts.TrustedProxies); err != nil {
		return nil, fault.Invalid("a trusted proxy is an address or a range such as 10.0.0.0/8: %v", err)
	}
	if err := s.trustPublicURL(); err != nil {
		return nil, err
	}
	s.monitorRoutes()
	s.router.Use(s.observe, s.admit, s.recoverPanic, s.protectBrowsers, unescapeParams)
	s.router.NoRoute(s.noRoute)
	s.router.NoMethod(func(c *gin.Context) {
		refuse(c, http.StatusMethodNotAllowed, "this route does not take "+c.Request.Method)
	})
	s.apiGroup = s.router.Group(apiRoot, s.requireToken, s.admitBody)
	s.api = newAPI(s.router, s.apiGroup)

	s.browserRoutes()
	s.userRoutes()
	s.tagRoutes()
	s.itemRoutes()
	s.recommendRoutes()
	s.graphRoutes()
	s.queryRoutes()
	s.jobRoutes()
	s.lotteryRoutes()
	s.importRoutes()
	s.exportRoutes()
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
