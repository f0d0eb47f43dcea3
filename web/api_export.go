package web

import (
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
)

func (s *Server) exportRoutes() {
	handleDownload(s.section("Queries"), "GET /query/export", "Download the users a query matches", func(c *gin.Context) {
		s.download(c, "audience", func(w io.Writer, opts venn.ExportOptions) (venn.ExportSummary, error) {
			return s.app.Export(c.Request.Context(), w, c.Query("q"), opts)
		})
	}, &huma.Param{Name: "q", In: "query", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
}

// exportParams lists the query parameters of a download.
func exportParams(opts *venn.ExportOptions) []queryParam {
	return []queryParam{
		{"format", &opts.Format, "csv (the default), jsonl, ids, xlsx or listmonk"},
		{"mailing", &opts.Mailing, "List each e-mail address once, and none that unsubscribed"},
		{"recommend", &opts.Recommend, "How many recommended items to add for each user"},
		{"recommend_tag", &opts.RecommendTag, "Recommend only items that have this tag"},
	}
}

// handleDownload registers a route whose handler calls download.
func handleDownload(r routes, route, summary string, handler gin.HandlerFunc, params ...*huma.Param) {
	op := r.operation(route, summary)
	op.Parameters = append(params, describeParams(exportParams(new(venn.ExportOptions)))...)
	op.Responses = map[string]*huma.Response{"200": {
		Description: "The file. If it cannot be finished, the connection is broken off.",
		Content:     map[string]*huma.MediaType{"*/*": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	r.handleStream(op, handler)
}

// download replies with the file that export writes under the request's options.
// The file's name is the given one with the format's ending.
func (s *Server) download(c *gin.Context, name string, export func(io.Writer, venn.ExportOptions) (venn.ExportSummary, error)) {
	var opts venn.ExportOptions
	if err := readParams(c, exportParams(&opts), "q"); err != nil {
		s.fail(c, err)
		return
	}
	s.sendFile(c, name+opts.Extension(), opts.ContentType(), func(w io.Writer) error {
		_, err := export(w, opts)
		return err
	})
}
