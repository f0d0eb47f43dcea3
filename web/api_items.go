package web

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging/recommend"
)

func (s *Server) itemRoutes() {
	r := s.section("Items")
	handle(r, "GET /items", "List and search items", s.listItems)
	handle(r, "GET /items/{id}", "Get an item", s.getItem)
	handle(r, "PUT /items/{id}", "Create an item or replace all but its likes", s.putItem)
	handle(r, "PATCH /items/{id}", "Change the given fields of an item", s.patchItem)
	handleEmpty(r, "DELETE /items/{id}", "Delete an item with its likes", s.deleteItem)
	handle(r, "GET /items/{id}/likers", "List the users who like an item", s.listLikers)
	handle(r, "GET /item-tags", "List the tags of items", s.listItemTags)
	handle(r, "PUT /users/{id}/likes/{item}", "Like an item", onUserItem(s.app.Recommend.Like))
	handle(r, "DELETE /users/{id}/likes/{item}", "Remove a like", onUserItem(s.app.Recommend.Unlike))
	handle(r, "GET /users/{id}/likes", "List the items that a user likes", ofUser(s.app.Recommend.Likes))
	handle(r, "PUT /users/{id}/dismissed/{item}", "Keep an item out of a user's recommendations", onUserItem(s.app.Recommend.Dismiss))
	handle(r, "DELETE /users/{id}/dismissed/{item}", "Undo a dismissal", onUserItem(s.app.Recommend.Undismiss))
	handle(r, "GET /users/{id}/dismissed", "List the items that a user has dismissed", ofUser(s.app.Recommend.Dismissed))
}

// ItemParam is the item that a route is about.
type ItemParam struct {
	Item string `path:"id" doc:"The item's id"`
}

// ItemTagParam narrows a list of items.
type ItemTagParam struct {
	Tag string `query:"tag" doc:"Keep only items with this tag"`
}

type userItem struct {
	UserParam
	Item string `path:"item" doc:"The item's id"`
}

func onUserItem(write func(ctx context.Context, user, item string) (bool, error)) func(context.Context, *userItem) (edgeChange, error) {
	return func(ctx context.Context, in *userItem) (edgeChange, error) {
		return changed(write(ctx, in.User, in.Item))
	}
}

func (s *Server) listItems(ctx context.Context, in *struct {
	PageParams
	ItemTagParam
	Search string `query:"search" doc:"Words that the id or title must hold"`
}) (venn.List[recommend.Item], error) {
	return s.app.Recommend.Items(ctx, recommend.Filter{Search: in.Search, Tag: in.Tag}, in.page())
}

func (s *Server) getItem(ctx context.Context, in *ItemParam) (recommend.Item, error) {
	return s.app.Recommend.Item(ctx, in.Item)
}

type itemBody struct {
	ID      bodyID     `json:"id,omitempty" doc:"Ignored, so that an item can be sent back as it came"`
	Likes   int        `json:"likes,omitempty" doc:"Ignored too"`
	Title   string     `json:"title,omitempty"`
	URL     string     `json:"url,omitempty"`
	Tags    []string   `json:"tags,omitempty"`
	Hidden  bool       `json:"hidden,omitempty"`
	Expires *time.Time `json:"expires,omitempty" nullable:"true" doc:"When it stops being recommended"`
}

func (s *Server) putItem(ctx context.Context, in *struct {
	ItemParam
	Body *itemBody
}) (recommend.Item, error) {
	item := recommend.Item{ID: in.Item}
	if body := in.Body; body != nil {
		item.Title, item.URL, item.Tags, item.Hidden, item.Expires = body.Title, body.URL, body.Tags, body.Hidden, body.Expires
	}
	return s.app.Recommend.PutItem(ctx, item)
}

// expiryEdit tells null, which removes an expiry, from a field that was left out.
type expiryEdit struct {
	given bool
	at    *time.Time
}

func (e *expiryEdit) UnmarshalJSON(data []byte) error {
	e.given = true
	return json.Unmarshal(data, &e.at)
}

func (expiryEdit) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date-time", Nullable: true}
}

type itemEdit struct {
	Title   *string    `json:"title,omitempty"`
	URL     *string    `json:"url,omitempty"`
	Tags    []string   `json:"tags,omitempty" doc:"Replaces all its tags"`
	Hidden  *bool      `json:"hidden,omitempty"`
	Expires expiryEdit `json:"expires,omitzero" doc:"When it stops being recommended; null for never"`
}

func (s *Server) patchItem(ctx context.Context, in *struct {
	ItemParam
	Body itemEdit
}) (recommend.Item, error) {
	if _, err := s.app.Recommend.Item(ctx, in.Item); err != nil {
		return recommend.Item{}, err
	}
	edit := in.Body
	return s.app.Recommend.EditItem(ctx, in.Item, func(item *recommend.Item) {
		item.Title, item.URL, item.Hidden = *cmp.Or(edit.Title, &item.Title), *cmp.Or(edit.URL, &item.URL), *cmp.Or(edit.Hidden, &item.Hidden)
		if edit.Tags != nil {
			item.Tags = edit.Tags
		}
		if edit.Expires.given {
			item.Expires = edit.Expires.at
		}
	})
}

func (s *Server) deleteItem(ctx context.Context, in *ItemParam) error {
	return s.app.Recommend.DeleteItem(ctx, in.Item)
}

func (s *Server) listLikers(ctx context.Context, in *struct {
	ItemParam
	PageParams
}) (venn.List[string], error) {
	return s.app.Recommend.Likers(ctx, in.Item, in.page())
}

func (s *Server) listItemTags(ctx context.Context, in *struct {
	PageParams
	Prefix string `query:"prefix"`
}) (venn.List[string], error) {
	return s.app.Recommend.ItemTags(ctx, in.Prefix, in.page())
}
