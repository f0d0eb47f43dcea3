package pages

import (
	"context"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn/internal/fault"
)

// mountChecks adds the questions that scripts ask before they act: what a query counts, and whether a name
// is taken. Half a query or a free name is no failure here, so these answer 200, where the API's
// 4xx would put an error in the browser's console at each keystroke.
func (s *Site) mountChecks(private gin.IRoutes) {
	private.GET("/check/query", check(s, s.app.Segments.Explain))
	private.GET("/check/user", check(s, s.app.Tags.Profile))
	private.GET("/check/tag", check(s, s.app.Tags.Find))
	private.GET("/check/item", check(s, s.app.Recommend.Item))
	private.GET("/check/segment", check(s, s.app.Segments.Get))
	private.GET("/check/job", check(s, s.app.Jobs.Get))
	private.GET("/check/lottery", check(s, s.app.Lotteries.Get))
}

// check replies with what is found for the parameter q, or else with the fields of a problem document.
func check[T any](s *Site, find func(context.Context, string) (T, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		found, err := find(c.Request.Context(), c.Query("q"))
		if err == nil {
			c.JSON(http.StatusOK, gin.H{"found": found})
			return
		}
		status, message := s.host.Explain(err)
		problem := gin.H{"status": status, "detail": message}
		if refusal := (*fault.Error)(nil); fault.IsRefusal(err) && errors.As(err, &refusal) {
			problem["position"], status = refusal.Position, http.StatusOK
		}
		c.JSON(status, problem)
	}
}
