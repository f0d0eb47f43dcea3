package web

import (
	"context"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/social"
)

func (s *Server) graphRoutes() {
	r := s.section("Graph")
	handle(r, "PUT /users/{id}/following/{other}", "Follow a user", s.follow)
	handle(r, "DELETE /users/{id}/following/{other}", "Unfollow a user", s.unfollow)
	handle(r, "GET /users/{id}/following", "List whom a user follows", ofUser(s.app.Social.Following))
	handle(r, "GET /users/{id}/followers", "List who follows a user", ofUser(s.app.Social.Followers))
	handle(r, "GET /users/{id}/friends", "List those who follow a user and are followed back", ofUser(s.app.Social.Friends))
	handle(r, "GET /users/{id}/mutual/{other}", "List whom two users both follow", s.listMutual)
	handle(r, "GET /users/{id}/relation/{other}", "Say how one user stands to another", s.getRelation)
	handleEmpty(r, "PUT /users/{id}/blocks/{other}", "Block a user, which ends and prevents follows both ways", s.block)
	handleEmpty(r, "DELETE /users/{id}/blocks/{other}", "Lift a block", s.unblock)
	handle(r, "GET /users/{id}/blocks", "List whom a user blocks", ofUser(s.app.Social.Blocks))
	handle(r, "GET /users/{id}/who-to-follow", "Rank accounts that a user may want to follow", ofUser(s.app.Social.WhoToFollow))
}

// ofUser makes a handler of a list about one user.
func ofUser[T any](list func(context.Context, string, venn.Page) (T, error)) func(context.Context, *userPage) (T, error) {
	return func(ctx context.Context, in *userPage) (T, error) { return list(ctx, in.User, in.page()) }
}

// edgeChange is the reply to a write that is safe to repeat.
type edgeChange struct {
	Changed bool `json:"changed" doc:"False if it was so already"`
}

func changed(did bool, err error) (edgeChange, error) { return edgeChange{did}, err }

func (s *Server) follow(ctx context.Context, in *PairParams) (edgeChange, error) {
	return changed(s.app.Social.Follow(ctx, in.User, in.Other))
}

func (s *Server) unfollow(ctx context.Context, in *PairParams) (edgeChange, error) {
	return changed(s.app.Social.Unfollow(ctx, in.User, in.Other))
}

func (s *Server) listMutual(ctx context.Context, in *pairPage) (venn.List[string], error) {
	return s.app.Social.Mutual(ctx, in.User, in.Other, in.page())
}

func (s *Server) getRelation(ctx context.Context, in *PairParams) (social.Relation, error) {
	return s.app.Social.Relation(ctx, in.User, in.Other)
}

func (s *Server) block(ctx context.Context, in *PairParams) error {
	return s.app.Social.Block(ctx, in.User, in.Other)
}

func (s *Server) unblock(ctx context.Context, in *PairParams) error {
	return s.app.Social.Unblock(ctx, in.User, in.Other)
}
