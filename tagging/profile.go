package tagging

import (
	"context"
	"strings"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// MaxNameBytes is the longest name that a profile can have.
const MaxNameBytes = 500

// Hashes split by partition.
const (
	emailsKey = "emails" // user → address
	namesKey  = "names"  // user → name
)

// Profile is what is known of a user besides tags.
type Profile struct {
	ID    string `json:"id"`
	Email string `json:"email,omitempty"`
	Name  string `json:"name,omitempty"`
}

// Address returns where the user's mail goes: the e-mail address, or else the id if it is one, or else "".
func (p Profile) Address() string {
	if p.Email == "" && store.IsAddress(p.ID) {
		return p.ID
	}
	return p.Email
}

// Clean returns the profile as it is stored, or says what is wrong with it.
func (p Profile) Clean() (Profile, error) {
	var err error
	if p.ID, err = store.CleanID(p.ID); err != nil {
		return p, err
	}
	if p.Email = strings.TrimSpace(p.Email); p.Email != "" {
		if !store.IsAddress(p.Email) {
			return p, fault.Invalid("%.80q is not an e-mail address", p.Email)
		}
		if p.Email, err = store.CleanID(p.Email); err != nil {
			return p, err
		}
	}
	if p.Name = strings.Join(strings.Fields(p.Name), " "); p.Name != "" {
		return p, store.CheckText("a name", p.Name, MaxNameBytes)
	}
	return p, nil
}

// Profile returns a user's profile. An unknown user is an error.
func (s *Service) Profile(ctx context.Context, user string) (Profile, error) {
	user, err := s.store.Find(ctx, store.Users, user)
	if err != nil {
		return Profile{}, err
	}
	profiles, err := s.Profiles(ctx, []string{user})
	if err != nil {
		return Profile{}, err
	}
	return profiles[0], nil
}

// Profiles returns a profile for each id, which must be as lists and queries give it.
func (s *Service) Profiles(ctx context.Context, users []string) ([]Profile, error) {
	emails, err := s.store.Fields(ctx, s.store.SplitKey(emailsKey), users)
	if err != nil {
		return nil, err
	}
	names, err := s.store.Fields(ctx, s.store.SplitKey(namesKey), users)
	if err != nil {
		return nil, err
	}
	profiles := make([]Profile, len(users))
	for i, user := range users {
		profiles[i] = Profile{user, emails[i], names[i]}
	}
	return profiles, nil
}

// SetProfile creates a user or replaces the profile; an empty field is cleared.
func (s *Service) SetProfile(ctx context.Context, profile Profile) (Profile, error) {
	profile, err := profile.Clean()
	if err != nil {
		return Profile{}, err
	}
	if _, err := s.store.ApplyOne(ctx, store.Tags, store.Change{Subject: profile.ID}); err != nil {
		return Profile{}, err
	}
	if err := s.FillProfiles(ctx, []Profile{profile}); err != nil {
		return Profile{}, err
	}
	if profile.Email == "" {
		err = s.clearEmail(ctx, profile.ID)
	}
	if err == nil && profile.Name == "" {
		err = s.clearName(ctx, profile.ID)
	}
	return profile, err
}

// FillProfiles stores the fields that are not empty, for existing users whose
// profiles are clean. A user who is given an address that unsubscribed earlier gets that tag.
func (s *Service) FillProfiles(ctx context.Context, profiles []Profile) error {
	var named, names, mailed, emails []string
	for _, p := range profiles {
		if p.Name != "" {
			named, names = append(named, p.ID), append(names, p.Name)
		}
		if p.Email != "" {
			mailed, emails = append(mailed, p.ID), append(emails, p.Email)
		}
	}
	if err := s.store.Scatter(ctx, "HSET", s.store.SplitKey(namesKey), named, names); err != nil {
		return err
	}
	if err := s.giveUpAddresses(ctx, mailed, emails); err != nil {
		return err
	}
	if err := s.indexAddresses(ctx, mailed, emails); err != nil {
		return err
	}
	if err := s.store.Scatter(ctx, "HSET", s.store.SplitKey(emailsKey), mailed, emails); err != nil {
		return err
	}
	return s.restoreUnsubscribed(ctx, profiles)
}

// DropProfile removes a user's profile, as the first step of deleting the user.
// An unsubscribed address stays unsubscribed.
func (s *Service) DropProfile(ctx context.Context, user string) error {
	if err := s.clearEmail(ctx, user); err != nil {
		return err
	}
	return s.clearName(ctx, user)
}

func (s *Service) clearName(ctx context.Context, user string) error {
	return s.store.Scatter(ctx, "HDEL", s.store.SplitKey(namesKey), []string{user}, nil)
}

func (s *Service) clearEmail(ctx context.Context, user string) error {
	users := []string{user}
	if err := s.giveUpAddresses(ctx, users, []string{""}); err != nil {
		return err
	}
	return s.store.Scatter(ctx, "HDEL", s.store.SplitKey(emailsKey), users, nil)
}
