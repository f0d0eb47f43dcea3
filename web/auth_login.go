package web

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	loginLinkLife    = time.Hour
	loginBodyTimeout = 10 * time.Second
	mostLoginBytes   = 128 << 10
	mostRemembered   = 100_000
)

// LoginLink returns an address that logs a browser in, once, within the hour. It holds a random
// code rather than the token, so a log that captures it gives away nothing lasting.
func (s *Server) LoginLink(siteURL string) string {
	code := rand.Text()
	s.loginCodes.add(code, loginLinkLife)
	return strings.TrimSuffix(siteURL, "/") + "/login?code=" + code
}

func (s *Server) showLogin(c *gin.Context) {
	code, next := c.Query("code"), localPath(c.Query("next"))
	if s.loginCodes.take(code) {
		s.startSession(c, writer, next)
	} else if r, _, _ := s.identify(c); r != stranger { // logging in needs no backend, so an outage shows the form
		c.Redirect(http.StatusSeeOther, next)
	} else if code != "" {
		s.pages.Login(c, http.StatusOK, next, "That link has been used or has expired. Log in with the token instead.")
	} else {
		s.pages.Login(c, http.StatusOK, next, "")
	}
}

// limitForm bounds a form that anyone may send.
func limitForm(c *gin.Context) {
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(loginBodyTimeout)) // not every writer has deadlines
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, mostLoginBytes)
}

func (s *Server) logIn(c *gin.Context) {
	limitForm(c)
	r, next := s.roleOfToken(c.PostForm("token")), localPath(c.PostForm("next"))
	switch limited := s.noteAttempt(c, r); {
	case limited:
		s.pages.Login(c, http.StatusTooManyRequests, next, "Too many wrong tokens have come from this address. Check the token and try again.")
	case r == stranger:
		s.pages.Login(c, http.StatusUnauthorized, next, "That is not the token.")
	default:
		s.startSession(c, r, next)
	}
}

// logOut removes the cookie whatever happens, since the computer may be shared. If the backend cannot
// record the end, the page gets a ticket to try again with, which is good for nothing else.
func (s *Server) logOut(c *gin.Context) {
	limitForm(c)
	text, use := c.PostForm("ticket"), toLogOut
	if text == "" {
		text, use = sessionCookie(c), toLogIn
		setSessionCookie(c, "")
	}
	login := s.readSession(text, use)
	if text != "" {
		s.noteAttempt(c, login.role)
	}
	if login.role != stranger {
		// Closing the window at once must not undo it.
		if err := s.app.EndSession(context.WithoutCancel(c.Request.Context()), login.claim, login.expiry); err != nil {
			s.pages.UnfinishedLogout(c, err, sign(login.claim, s.tokenOf(login.role), toLogOut))
			return
		}
	}
	c.Redirect(http.StatusSeeOther, "/login")
}

// localPath returns next if it is a page of this site, and the home page otherwise.
func localPath(next string) string {
	parsed, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(parsed.RequestURI(), "//") {
		return "/"
	}
	return parsed.RequestURI() // without any host, and with backslashes escaped, since browsers read them as slashes
}

// expiringSet remembers secrets for a while. It keeps their hashes, so that a look-up's time says nothing of them.
type expiringSet struct {
	mu    sync.Mutex
	until map[[sha256.Size]byte]time.Time
}

func (e *expiringSet) add(secret string, life time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.until == nil {
		e.until = map[[sha256.Size]byte]time.Time{}
	}
	now := time.Now()
	maps.DeleteFunc(e.until, func(_ [sha256.Size]byte, until time.Time) bool { return until.Before(now) })
	if len(e.until) < mostRemembered {
		e.until[sha256.Sum256([]byte(secret))] = now.Add(life)
	}
}

// take reports whether a secret is remembered, and forgets it.
func (e *expiringSet) take(secret string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := sha256.Sum256([]byte(secret))
	defer delete(e.until, key)
	return e.until[key].After(time.Now())
}
