package web

import (
	"context"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

func (s *Server) tagRoutes() {
	r := s.section("Tags")
	handle(r, "GET /tags", "List tags with their numbers of users", s.listTags)
	handle(r, "GET /tags/{tag}", "Count a tag's users", s.getTag)
	handle(r, "PUT /tags/{tag}", "Make a tag known before anyone holds it", s.putTag)
	handle(r, "GET /tags/{tag}/users", "List a tag's users", s.listTagUsers)
	handle(r, "POST /tags/{tag}/users", "Add and remove a tag's users", s.updateTagUsers)
}

// TagParam is the tag that a route is about.
type TagParam struct {
	Tag string `path:"tag"`
}

func (s *Server) listTags(ctx context.Context, in *struct {
	PageParams
	Prefix string `query:"prefix"`
	Sort   string `query:"sort" enum:"name,users" default:"name" doc:"By name, or the most held first"`
}) (venn.List[tagging.TagCount], error) {
	if in.Sort == "users" {
		return s.app.Tags.ListByUsers(ctx, in.Prefix, in.page())
	}
	return s.app.Tags.List(ctx, in.Prefix, in.page())
}

func (s *Server) getTag(ctx context.Context, in *TagParam) (tagging.TagCount, error) {
	return s.app.Tags.Count(ctx, in.Tag)
}

func (s *Server) putTag(ctx context.Context, in *TagParam) (tagging.TagCount, error) {
	return s.app.Tags.Create(ctx, in.Tag)
}

func (s *Server) listTagUsers(ctx context.Context, in *struct {
	TagParam
	PageParams
}) (venn.List[string], error) {
	return s.app.Tags.UsersOf(ctx, in.Tag, in.page())
}

type userChanges struct {
	Add    []bodyID `json:"add,omitempty"`
	Remove []bodyID `json:"remove,omitempty"`
}

func (s *Server) updateTagUsers(ctx context.Context, in *struct {
	TagParam
	Body userChanges
}) (tagging.Changed, error) {
	return s.app.Tags.UpdateUsers(ctx, in.Tag, idStrings(in.Body.Add), idStrings(in.Body.Remove))
}
