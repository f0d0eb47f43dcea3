package main

import (
	"context"
	_ "embed"
	"net/http"
	"os"
	"os/exec"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"

	"github.com/vennkit/venn/internal/redisproc"
)

//go:embed recipe_tag.lua
var recipeTagSource string

// recipeServerCmd is the plain recipe behind Gin. It has a process of its own, as `venn serve` does.
type recipeServerCmd struct {
	HTTP  string `arg:""`
	Redis string `arg:""`
}

func (c *recipeServerCmd) Run() error {
	client := redis.NewClient(&redis.Options{Addr: c.Redis, PoolSize: 64})
	script := redis.NewScript(recipeTagSource)
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.POST("/api/v1/users/:id/tags", func(c *gin.Context) {
		var body struct{ Add []string }
		if c.BindJSON(&body) != nil {
			return
		}
		keys, args := []string{recipeUserKey(c.Param("id"))}, []any{c.Param("id")}
		for _, tag := range body.Add {
			keys, args = append(keys, recipeTagKey(tag)), append(args, tag)
		}
		added, err := script.Run(c.Request.Context(), client, keys, args...).Int()
		if err != nil {
			c.JSON(http.StatusServiceUnavailable, gin.H{"error": err.Error()})
			return
		}
		c.JSON(http.StatusOK, gin.H{"added": added})
	})
	return router.Run(c.HTTP)
}

// recipeApp starts the recipe's web app in front of a peer. Its client reaches the peer.
func (b *bench) recipeApp(ctx context.Context, peer *server) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	port, err := redisproc.FreePort()
	if err != nil {
		return nil, err
	}
	process, err := redisproc.Launch(port, func(string) *exec.Cmd {
		return exec.CommandContext(ctx, self, "recipe-server", loopback(port), peer.Addr)
	})
	if err != nil {
		return nil, err
	}
	process.Addr = peer.Addr
	app := b.adopt("Gin + "+peer.name, process, "")
	app.api = "http://" + loopback(port) + "/api/v1"
	return app, nil
}
