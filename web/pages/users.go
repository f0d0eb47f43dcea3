package pages

import (
	"errors"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/tagging"
)

// tagsInRow is how many of a user's tags a row of a table shows.
const tagsInRow = 4

// member is a row in a table of users.
type member struct {
	tagging.Profile
	Tags venn.List[string]
}

type usersPage struct {
	venn.List[string]
	Members []member
}

func (s *Site) users(r request) (_ any, err error) {
	var page usersPage
	switch search := strings.TrimSpace(r.Get("q")); {
	case search != "":
		if page.Items, err = s.findUser(r, search); len(page.Items) == 1 && r.Has("open") {
			return redirect(pathOf("users", page.Items[0])), nil
		}
	case r.Get("in") != "":
		page.List, err = s.app.Segments.Users(r, r.Get("in"), r.page())
	default:
		page.List, err = s.app.Tags.Users(r, r.page())
	}
	if err != nil {
		return nil, err
	}
	page.Members, err = s.members(r, page.Items)
	return page, err
}

// findUser returns the id of the user with that id or else that e-mail address, if there is one.
func (s *Site) findUser(r request, search string) ([]string, error) {
	profile, err := s.app.Tags.Profile(r, search)
	if err == nil {
		return []string{profile.ID}, nil
	} else if !errors.Is(err, venn.ErrNotFound) && !errors.Is(err, venn.ErrInvalid) {
		return nil, err
	}
	owners, err := s.app.Tags.UsersByAddress(r, []string{strings.ToLower(search)})
	if err != nil || owners[0] == "" {
		return nil, err
	}
	return owners, nil
}

func (s *Site) members(r request, ids []string) ([]member, error) {
	profiles, err := s.app.Tags.Profiles(r, ids)
	if err != nil {
		return nil, err
	}
	return each(profiles, func(profile tagging.Profile) (member, error) {
		tags, err := s.app.Tags.TagsOf(r, profile.ID, venn.Page{Limit: tagsInRow})
		if errors.Is(err, venn.ErrNotFound) {
			err = nil // deleted since the list was read
		}
		return member{profile, tags}, err
	})
}
