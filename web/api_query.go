package web

import (
	"context"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/segment"
)

func (s *Server) queryRoutes() {
	r := s.section("Queries")
	handle(r, "GET /query/count", "Count the users a query matches", s.countQuery)
	handle(r, "GET /query/users", "List the users a query matches", s.listQueryUsers)
	handle(r, "GET /query/sample", "Pick a few of them at random", s.sampleQuery)
	handle(r, "GET /query/explain", "Show a query's tree with the count at each node", s.explainQuery)
	handle(r, "GET /query/tags", "List the tags over-represented among a query's users", s.listQueryTags)
	handle(r, "POST /query/tags", "Add and remove tags for everyone a query matches", s.retagQuery)
	handle(r, "GET /query/overlap", "Count each region of the diagram of up to three queries", s.overlapQueries)

	r = s.section("Segments")
	handle(r, "GET /segments", "List saved segments", s.listSegments)
	handle(r, "GET /segments/{name}", "Show a segment", s.getSegment)
	handle(r, "PUT /segments/{name}", "Save a query as a segment", s.putSegment)
	handleEmpty(r, "DELETE /segments/{name}", "Delete a segment that nothing uses", s.deleteSegment)

	r = s.section("Tags")
	handleEmpty(r, "DELETE /tags/{tag}", "Delete a tag that no segment or job uses", s.deleteTag)
	handle(r, "POST /tags/{tag}/rename", "Rename a tag, or merge it into another", s.renameTag)
}

// QueryParam is the query that a route is about.
type QueryParam struct {
	Q string `query:"q" required:"true" example:"gold AND NOT unsubscribed"`
}

type queryCount struct {
	Count int `json:"count"`
}

func (s *Server) countQuery(ctx context.Context, in *QueryParam) (queryCount, error) {
	count, err := s.app.Segments.Count(ctx, in.Q)
	return queryCount{count}, err
}

type queryPage struct {
	QueryParam
	PageParams
}

func (s *Server) listQueryUsers(ctx context.Context, in *queryPage) (venn.List[string], error) {
	return s.app.Segments.Users(ctx, in.Q, in.page())
}

func (s *Server) sampleQuery(ctx context.Context, in *struct {
	QueryParam
	Limit int `query:"limit" minimum:"1" maximum:"1000" default:"10"`
}) (venn.List[string], error) {
	return s.app.Segments.Preview(ctx, in.Q, in.Limit)
}

func (s *Server) explainQuery(ctx context.Context, in *QueryParam) (*segment.Explanation, error) {
	return s.app.Segments.Explain(ctx, in.Q)
}

func (s *Server) listQueryTags(ctx context.Context, in *queryPage) (venn.List[segment.Trait], error) {
	return s.app.Segments.Traits(ctx, in.Q, in.page())
}

type queryRetag struct {
	Query  string   `json:"query"`
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

func (s *Server) retagQuery(ctx context.Context, in *struct{ Body queryRetag }) (segment.Retagged, error) {
	return s.app.Segments.Retag(ctx, in.Body.Query, in.Body.Add, in.Body.Remove)
}

func (s *Server) overlapQueries(ctx context.Context, in *struct {
	Q []string `query:"q,explode" required:"true" doc:"A query; give it up to three times"`
}) (segment.Overlap, error) {
	return s.app.Segments.Overlap(ctx, in.Q...)
}

// SavedParam is the segment or job that a route is about.
type SavedParam struct {
	Name string `path:"name"`
}

func (s *Server) listSegments(ctx context.Context, in *PageParams) (venn.List[segment.Segment], error) {
	return s.app.Segments.List(ctx, in.page())
}

func (s *Server) getSegment(ctx context.Context, in *SavedParam) (segment.Segment, error) {
	return s.app.Segments.Get(ctx, in.Name)
}

type segmentQuery struct {
	Query string `json:"query"`
}

func (s *Server) putSegment(ctx context.Context, in *struct {
	SavedParam
	Body segmentQuery
}) (segment.Segment, error) {
	return s.app.Segments.Save(ctx, in.Name, in.Body.Query)
}

func (s *Server) deleteSegment(ctx context.Context, in *SavedParam) error {
	return s.app.Segments.Delete(ctx, in.Name)
}

func (s *Server) deleteTag(ctx context.Context, in *TagParam) error {
	return s.app.Segments.DeleteTag(ctx, in.Tag)
}

type tagRename struct {
	To string `json:"to" doc:"The new name; if that tag exists, the two are merged"`
}

func (s *Server) renameTag(ctx context.Context, in *struct {
	TagParam
	Body tagRename
}) (tagging.TagCount, error) {
	return s.app.Segments.RenameTag(ctx, in.Tag, in.Body.To)
}
