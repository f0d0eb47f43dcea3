package web

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/segment"
)

func (s *Server) jobRoutes() {
	r := s.section("Jobs")
	handle(r, "GET /jobs", "List jobs with their next and last runs", s.listJobs)
	handle(r, "GET /jobs/{name}", "Show a job", s.getJob)
	handle(r, "PUT /jobs/{name}", "Create or change a job", s.putJob)
	handleEmpty(r, "DELETE /jobs/{name}", "Delete a job and its runs", s.deleteJob)
	handle(r, "GET /jobs/{name}/runs", "List a job's runs, newest first", s.listRuns)
	handle(r, "POST /jobs/{name}/runs", "Run a job now", s.runJob)
	handle(r, "GET /jobs/{name}/runs/{run}", "Show a run", s.getRun)
	handleDownload(r, "GET /jobs/{name}/runs/{run}/{part}", "Download a run's audience, or who joined or left", s.downloadRun,
		&huma.Param{Name: "name", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}},
		&huma.Param{Name: "run", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}, Example: segment.Latest},
		&huma.Param{Name: "part", In: "path", Required: true, Schema: &huma.Schema{
			Type: huma.TypeString, Enum: []any{segment.Everyone, segment.Joined, segment.Left},
		}})
}

func (s *Server) listJobs(ctx context.Context, in *PageParams) (venn.List[segment.Job], error) {
	return s.app.Jobs.List(ctx, in.page())
}

func (s *Server) getJob(ctx context.Context, in *SavedParam) (segment.Job, error) {
	return s.app.Jobs.Get(ctx, in.Name)
}

func (s *Server) putJob(ctx context.Context, in *struct {
	SavedParam
	Body segment.JobSettings
}) (segment.Job, error) {
	return s.app.Jobs.Save(ctx, in.Name, in.Body)
}

func (s *Server) deleteJob(ctx context.Context, in *SavedParam) error {
	return s.app.Jobs.Delete(ctx, in.Name)
}

func (s *Server) listRuns(ctx context.Context, in *struct {
	SavedParam
	PageParams
}) (venn.List[segment.Run], error) {
	return s.app.Jobs.Runs(ctx, in.Name, in.page())
}

func (s *Server) runJob(ctx context.Context, in *SavedParam) (segment.Run, error) {
	return s.app.Jobs.Run(ctx, in.Name)
}

// RunParam is the run that a route is about.
type RunParam struct {
	SavedParam
	Run string `path:"run" doc:"The run's number, or latest for the last that succeeded"`
}

func (s *Server) getRun(ctx context.Context, in *RunParam) (segment.Run, error) {
	return s.app.Jobs.GetRun(ctx, in.Name, in.Run)
}

func (s *Server) downloadRun(c *gin.Context) {
	job, run, part := c.Param("name"), c.Param("run"), c.Param("part")
	s.download(c, job+"-"+run+"-"+part, func(w io.Writer, opts venn.ExportOptions) (venn.ExportSummary, error) {
		return s.app.ExportRun(c.Request.Context(), w, job, run, segment.Part(part), opts)
	})
}
