package web

import (
	"context"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/recommend"
)

func (s *Server) recommendRoutes() {
	r := s.section("Recommendations")
	handle(r, "GET /users/{id}/similar", "Rank users with similar tags", ofUser(s.app.Recommend.SimilarUsers))
	handle(r, "GET /users/{id}/recommended-tags", "Rank tags that a user may want", ofUser(s.app.Recommend.RecommendedTags))
	handle(r, "GET /users/{id}/recommended-items", "Rank items for a user", s.recommendItems)
	handle(r, "GET /items/{id}/similar", "Rank items like an item", s.listSimilarItems)
	handle(r, "GET /query/recommended-items", "Rank items for all the users that a query matches", s.recommendForQuery)
	handle(r, "GET /segments/{name}/recommended-items", "Rank items for a segment", s.recommendForSegment)
}

func (s *Server) recommendForQuery(ctx context.Context, in *struct {
	QueryParam
	ItemTagParam
	PageParams
}) (venn.List[recommend.RankedItem], error) {
	return s.app.ItemsForQuery(ctx, in.Q, in.Tag, in.page())
}

func (s *Server) recommendForSegment(ctx context.Context, in *struct {
	Name string `path:"name"`
	ItemTagParam
	PageParams
}) (venn.List[recommend.RankedItem], error) {
	saved, err := s.app.Segments.Get(ctx, in.Name)
	if err != nil {
		return venn.List[recommend.RankedItem]{}, err
	}
	return s.app.ItemsForQuery(ctx, saved.Query, in.Tag, in.page())
}

func (s *Server) recommendItems(ctx context.Context, in *struct {
	UserParam
	ItemTagParam
	PageParams
}) (venn.List[recommend.RankedItem], error) {
	return s.app.Recommend.RecommendedItems(ctx, in.User, in.Tag, in.page())
}

func (s *Server) listSimilarItems(ctx context.Context, in *struct {
	ItemParam
	ItemTagParam
	PageParams
}) (venn.List[recommend.RankedItem], error) {
	return s.app.Recommend.SimilarItems(ctx, in.Item, in.Tag, in.page())
}
