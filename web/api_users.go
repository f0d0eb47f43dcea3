package web

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

func (s *Server) userRoutes() {
	r := s.section("Users")
	handle(r, "GET /users", "List all users", s.listUsers)
	handle(r, "GET /users/{id}", "Get a profile", s.getProfile)
	handle(r, "PUT /users/{id}", "Create a user or replace the profile", s.putProfile)
	handleEmpty(r, "DELETE /users/{id}", "Delete a user with all tags, likes, follows and open entries", s.deleteUser)
	handle(r, "POST /users/{id}/merge", "Merge a user into another", s.mergeUser)
	handle(r, "GET /users/{id}/tags", "List a user's tags", s.listUserTags)
	handleDirect(r, "POST /users/{id}/tags", "Add and remove a user's tags", s.updateUserTags,
		&huma.Param{Name: "id", In: "path", Required: true, Description: "The user's id", Schema: &huma.Schema{Type: huma.TypeString}})
	handle(r, "GET /users/{id}/common/{other}", "List the tags two users share", s.listCommonTags)
}

// UserParam is the user that a route is about.
type UserParam struct {
	User string `path:"id" doc:"The user's id"`
}

// PairParams are the two users that a route is about.
type PairParams struct {
	UserParam
	Other string `path:"other" doc:"The other user's id"`
}

type userPage struct {
	UserParam
	PageParams
}

type pairPage struct {
	PairParams
	PageParams
}

func (s *Server) listUsers(ctx context.Context, in *PageParams) (venn.List[string], error) {
	return s.app.Tags.Users(ctx, in.page())
}

func (s *Server) getProfile(ctx context.Context, in *UserParam) (tagging.Profile, error) {
	return s.app.Tags.Profile(ctx, in.User)
}

type profileBody struct {
	ID    bodyID `json:"id,omitempty" doc:"Ignored, so that a profile can be sent back as it came"`
	Email string `json:"email,omitempty"`
	Name  string `json:"name,omitempty"`
}

func (s *Server) putProfile(ctx context.Context, in *struct {
	UserParam
	Body *profileBody
}) (tagging.Profile, error) {
	profile := tagging.Profile{ID: in.User}
	if in.Body != nil {
		profile.Email, profile.Name = in.Body.Email, in.Body.Name
	}
	return s.app.Tags.SetProfile(ctx, profile)
}

func (s *Server) deleteUser(ctx context.Context, in *UserParam) error {
	return s.app.DeleteUser(ctx, in.User)
}

type mergeBody struct {
	Into bodyID `json:"into" doc:"The user who remains"`
}

func (s *Server) mergeUser(ctx context.Context, in *struct {
	UserParam
	Body mergeBody
}) (tagging.Profile, error) {
	if err := s.app.MergeUser(ctx, in.User, string(in.Body.Into)); err != nil {
		return tagging.Profile{}, err
	}
	return s.app.Tags.Profile(ctx, string(in.Body.Into))
}

func (s *Server) listUserTags(ctx context.Context, in *userPage) (venn.List[string], error) {
	return s.app.Tags.TagsOf(ctx, in.User, in.page())
}

type tagChanges struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

func (s *Server) updateUserTags(c *gin.Context, body tagChanges) (tagging.Changed, error) {
	return s.app.Tags.Update(c.Request.Context(), c.Param("id"), body.Add, body.Remove)
}

func (s *Server) listCommonTags(ctx context.Context, in *pairPage) (venn.List[string], error) {
	return s.app.Tags.Common(ctx, in.User, in.Other, in.page())
}
