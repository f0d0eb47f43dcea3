// Package pages renders Venn's browser pages. A page only reads: its forms and
// scripts make changes through the JSON API, then fetch the page again and swap
// the regions marked data-live. So each view is written once, as a template.
package pages

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
)

// pageSize is how many rows a list shows at a time.
const pageSize = 25

// Host is what the pages need from the server around them.
type Host struct {
	// Static is the path under which the style sheets and scripts are served.
	Static string
	// API describes the JSON API.
	API *huma.OpenAPI
	// ReadOnly reports whether a request's caller can change nothing.
	ReadOnly func(context.Context) bool
	// Explain gives the status and the message that a caller may see for an error.
	Explain func(error) (status int, message string)
	// Demo marks the data as generated.
	Demo bool
}

// Site is the set of pages for an app.
type Site struct {
	app  *venn.App
	host Host
}

// New returns the pages for an app.
func New(app *venn.App, host Host) *Site { return &Site{app, host} }

// Mount adds the pages: those that anyone may see to public, and the rest to private.
func (s *Site) Mount(public, private gin.IRoutes) {
	private.GET("/", s.page("home", s.home))
	private.GET("/users", s.page("users", s.users))
	private.GET("/users/:id", s.page("user", s.user))
	private.GET("/tags", s.page("tags", s.tags))
	private.GET("/segments", s.page("segments", s.segments))
	private.GET("/jobs", s.page("jobs", s.jobs))
	private.GET("/jobs/:id", s.page("job", s.job))
	private.GET("/docs", s.page("docs", s.docs))
	private.GET("/console", s.page("console", s.console))
	private.GET("/import", s.page("import", func(request) (any, error) { return nil, nil }))
	private.GET("/items", s.page("items", s.items))
	private.GET("/items/:id", s.page("item", s.item))
	private.GET("/lotteries", s.page("lotteries", s.lotteries))
	private.GET("/lotteries/:id", s.page("lottery", s.lottery))
	private.GET("/lotteries/:id/stage", s.page("stage", s.stage))
	private.GET("/lotteries/:id/terms", s.page("lottery-setup", s.lotterySetup))
	private.GET("/new-lottery", s.page("lottery-setup", s.lotterySetup))
	s.mountChecks(private)
	public.GET("/draws/:id", s.pageOr("lost", "draw", s.draw))
	public.GET("/draws/:id/receipt", s.publicReceipt)
}

// Login renders the login form, which leads to the path next.
func (s *Site) Login(c *gin.Context, status int, next, complaint string) {
	s.render(c, status, "login", struct{ Next, Complaint string }{next, complaint})
}

// UnfinishedLogout renders the page that offers to repeat, by its ticket, a logout that err stopped.
func (s *Site) UnfinishedLogout(c *gin.Context, err error, ticket string) {
	status, message := s.host.Explain(err)
	s.render(c, status, "logout", struct{ Message, Ticket string }{message, ticket})
}

// Fail renders an error for a visitor who may not be logged in.
func (s *Site) Fail(c *gin.Context, err error) { s.fail(c, "lost", err) }

// NotFound renders the page for an address that leads nowhere.
func (s *Site) NotFound(c *gin.Context) {
	s.render(c, http.StatusNotFound, "lost", failure{http.StatusNotFound, "there is no page at this address"})
}

// request is a visit to a page. It is the context for the page's calls.
type request struct {
	context.Context
	url.Values
	// ID is the part of the path that names the page's subject.
	ID string
}

func (r request) page() venn.Page { return venn.Page{Limit: pageSize, Cursor: r.Get("cursor")} }

// redirect, returned as a page's data, sends the visitor to another path.
type redirect string

type failure struct {
	Status  int
	Message string
}

// page serves the named template with what load returns.
func (s *Site) page(name string, load func(request) (any, error)) gin.HandlerFunc {
	return s.pageOr("error", name, load)
}

func (s *Site) pageOr(errorPage, name string, load func(request) (any, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		data, err := load(request{c.Request.Context(), c.Request.URL.Query(), c.Param("id")})
		if err != nil {
			s.fail(c, errorPage, err)
		} else if target, ok := data.(redirect); ok {
			c.Redirect(http.StatusSeeOther, string(target))
		} else {
			s.render(c, http.StatusOK, name, data)
		}
	}
}

func (s *Site) fail(c *gin.Context, errorPage string, err error) {
	status, message := s.host.Explain(err)
	s.render(c, status, errorPage, failure{status, message})
}

// frame is what every template receives.
type frame struct {
	Data     any
	Static   string
	Theme    string
	CanWrite bool
	Demo     bool
	url      *url.URL
}

// Section is the first part of the path, which the navigation marks.
func (f frame) Section() string {
	if f.url.Path == "/new-lottery" {
		return "lotteries"
	}
	section, _, _ := strings.Cut(strings.TrimPrefix(f.url.Path, "/"), "/")
	return section
}

// Param returns a query parameter.
func (f frame) Param(name string) string { return f.url.Query().Get(name) }

// With returns this page's address with one parameter changed, or removed if value is empty.
func (f frame) With(name, value string) string {
	params := f.url.Query()
	if params.Set(name, value); value == "" {
		params.Del(name)
	}
	return strings.TrimSuffix(f.url.EscapedPath()+"?"+params.Encode(), "?")
}

func (s *Site) render(c *gin.Context, status int, name string, data any) {
	theme, _ := c.Cookie("venn_theme") // without one, the system's setting holds
	var out bytes.Buffer
	err := templates()[name].Execute(&out, frame{
		Data: data, Static: s.host.Static, Theme: theme, Demo: s.host.Demo,
		CanWrite: !s.host.ReadOnly(c.Request.Context()), url: c.Request.URL,
	})
	if err != nil {
		status, message := s.host.Explain(err)
		c.String(status, "%s", message)
		return
	}
	c.Data(status, "text/html; charset=utf-8", out.Bytes())
}

//go:embed templates
var templateFiles embed.FS

// templates holds each file of templates/ by name, joined with all of templates/shared/.
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(functions).ParseFS(templateFiles, "templates/shared/*.html"))
	entries, _ := templateFiles.ReadDir("templates") // it is embedded
	byName := map[string]*template.Template{}
	for _, entry := range entries {
		if name, isPage := strings.CutSuffix(entry.Name(), ".html"); isPage {
			byName[name] = template.Must(template.Must(shared.Clone()).ParseFS(templateFiles, "templates/"+entry.Name()))
		}
	}
	return byName
})
