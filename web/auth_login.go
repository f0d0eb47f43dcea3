package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	sessionLife      = 14 * 24 * time.Hour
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
	} else if r, _ := s.identify(c); r != stranger {
		c.Redirect(http.StatusSeeOther, next)
	} else if code != "" {
		s.pages.Login(c, http.StatusOK, next, "That link has been used or has expired. Log in with the token instead.")
	} else {
		s.pages.Login(c, http.StatusOK, next, "")
	}
}

func (s *Server) logIn(c *gin.Context) {
	_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(loginBodyTimeout)) // not every writer has deadlines
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, mostLoginBytes)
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

func (s *Server) logOut(c *gin.Context) {
	if r, _ := s.identify(c); r != stranger {
		if cookie, err := c.Request.Cookie(cookieName(c.Request)); err == nil {
			s.endedSessions.add(cookie.Value, sessionLife)
		}
	}
	setSessionCookie(c, "")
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

// A session is "expiry.nonce.signature", signed with the token that it stands for. So it holds on
// every process that has that token, and changing the token ends it.
func (s *Server) startSession(c *gin.Context, r role, next string) {
	claim := strconv.FormatInt(time.Now().Add(sessionLife).Unix(), 10) + "." + rand.Text()
	setSessionCookie(c, claim+"."+sign(claim, s.tokenOf(r)))
	c.Redirect(http.StatusSeeOther, next)
}

func (s *Server) roleOfSession(session string) role {
	parts := strings.SplitN(session, ".", 3)
	expiry, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil || len(parts) != 3 || time.Now().Unix() > expiry || s.endedSessions.has(session) {
		return stranger
	}
	return s.roleWhere(func(token string) bool { return sameSecret(parts[2], sign(parts[0]+"."+parts[1], token)) })
}

func sign(claim, token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("venn session 1\n" + claim))
	return hex.EncodeToString(mac.Sum(nil))
}

// cookieName holds the port, because browsers share cookies among a host's ports and a demo may run beside the real thing.
func cookieName(r *http.Request) string {
	return "venn_session" + (&url.URL{Host: r.Host}).Port()
}

// setSessionCookie removes the cookie if session is empty.
func setSessionCookie(c *gin.Context, session string) {
	cookie := &http.Cookie{
		Name: cookieName(c.Request), Value: session, Path: "/", MaxAge: int(sessionLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: c.Request.TLS != nil || c.GetHeader("X-Forwarded-Proto") == "https",
	}
	if session == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(c.Writer, cookie)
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

func (e *expiringSet) has(secret string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.until[sha256.Sum256([]byte(secret))].After(time.Now())
}

// take is has, but true at most once.
func (e *expiringSet) take(secret string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := sha256.Sum256([]byte(secret))
	defer delete(e.until, key)
	return e.until[key].After(time.Now())
}
