package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn/web/pages"
)

//go:embed static
var staticFiles embed.FS

// staticRoot holds a hash of the files, so that browsers can keep them for good.
var staticRoot = sync.OnceValue(func() string {
	hash := sha256.New()
	_ = fs.WalkDir(staticFiles, ".", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := staticFiles.ReadFile(name) // only a directory fails
		hash.Write(data)
		return nil
	})
	return "/static/" + hex.EncodeToString(hash.Sum(nil)[:6])
})

// staticTypes are spelled out because the system's table can be wrong, and browsers refuse a module of the wrong type.
var staticTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml", ".woff2": "font/woff2",
}

// browserRoutes serves the pages, their files and the login.
func (s *Server) browserRoutes() {
	s.pages = pages.New(s.app, pages.Host{
		Static: staticRoot(), API: s.api.OpenAPI(), ReadOnly: readOnly, Demo: s.opts.Demo,
		Explain: func(err error) (int, string) {
			problem := s.problemOf(err)
			return problem.Status, problem.Detail
		},
	})
	s.consoleRoutes()
	s.pages.Mount(s.router, s.router.Group("", s.requireLogin, keepParams))
	s.router.GET("/static/*file", serveStatic)
	s.router.GET("/login", s.showLogin)
	s.router.POST("/login", s.logIn)
	s.router.POST("/logout", s.logOut)
}

// noRoute answers a browser with a page, and anything else with a problem document.
func (s *Server) noRoute(c *gin.Context) {
	if strings.Contains(c.GetHeader("Accept"), "text/html") && !strings.HasPrefix(c.Request.URL.Path, apiRoot) {
		s.pages.NotFound(c)
		return
	}
	refuse(c, http.StatusNotFound, "there is no such route")
}

func serveStatic(c *gin.Context) {
	name, versioned := strings.CutPrefix(c.Request.URL.Path, staticRoot())
	if !versioned {
		name = c.Param("file")
	}
	data, err := staticFiles.ReadFile("static" + name)
	if err != nil {
		refuse(c, http.StatusNotFound, "there is no such file")
		return
	}
	if versioned {
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	}
	c.Header("Content-Type", staticTypes[path.Ext(name)])
	http.ServeContent(c.Writer, c.Request, name, time.Time{}, bytes.NewReader(data))
}
