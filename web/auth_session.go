package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
)

const sessionLife = 14 * 24 * time.Hour

// A purpose is what a session's signature allows.
type purpose string

const (
	toLogIn  purpose = "venn session 1\n"
	toLogOut purpose = "venn logout 1\n"
)

// A session is written as "expiry.nonce.signature", signed with the token that it stands for. So it
// holds on every process that has that token, and changing the token ends it.
type session struct {
	role   role
	expiry time.Time
	claim  string // "expiry.nonce"
}

func (s *Server) startSession(c *gin.Context, r role, next string) {
	claim := strconv.FormatInt(time.Now().Add(sessionLife).Unix(), 10) + "." + rand.Text()
	setSessionCookie(c, sign(claim, s.tokenOf(r), toLogIn))
	c.Redirect(http.StatusSeeOther, next)
}

// readSession returns a stranger's session unless text is current and rightly signed. It may have been ended.
func (s *Server) readSession(text string, use purpose) session {
	parts := strings.SplitN(text, ".", 3)
	expiry, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil || len(parts) != 3 || time.Now().Unix() > expiry {
		return session{}
	}
	claim := parts[0] + "." + parts[1]
	r := s.roleWhere(func(token string) bool { return sameSecret(text, sign(claim, token, use)) })
	return session{r, time.Unix(expiry, 0), claim}
}

func sign(claim, token string, use purpose) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(string(use) + claim))
	return claim + "." + hex.EncodeToString(mac.Sum(nil))
}

// sessionCookie returns "" if the request has none.
func sessionCookie(c *gin.Context) string {
	cookie, err := c.Request.Cookie(cookieName(c.Request))
	if err != nil {
		return ""
	}
	return cookie.Value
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
