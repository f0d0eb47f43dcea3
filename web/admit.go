package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/vennkit/venn/internal/fault"
)

const (
	defaultMaxRequests = 1024
	defaultReadTimeout = 30 * time.Second
	// A body up to smallBody is covered by the limit on requests; larger ones share bodyBudget.
	smallBody  = 64 << 10
	bodyBudget = 4 * maxBodyBytes
	// maxTransfers bounds imports and downloads, which each take megabytes here and may freeze an audience in the backend.
	maxTransfers = 64
	// entryBudget is how many lottery entries may be in memory for downloads, at about 150 bytes each.
	entryBudget = 4_000_000
)

func refuseBusy(c *gin.Context, what string) {
	c.Header("Retry-After", "1")
	refuse(c, http.StatusServiceUnavailable, "the server is busy with too many "+what+"; try again shortly")
}

// admit refuses a request at once when too many are in flight, so that overload queues nowhere.
func (s *Server) admit(c *gin.Context) {
	defer s.inFlight.Add(-1)
	if s.inFlight.Add(1) > int64(cmp.Or(s.opts.MaxRequests, defaultMaxRequests)) {
		refuseBusy(c, "requests")
		return
	}
	c.Next()
}

// admitBody bounds the memory that request bodies take together. An upload is
// streamed, so it counts as no more than the largest JSON body.
func (s *Server) admitBody(c *gin.Context) {
	request := c.Request
	size := request.ContentLength
	if size >= 0 && size <= smallBody {
		return
	}
	request.Body = &steadyBody{ReadCloser: request.Body, control: http.NewResponseController(c.Writer)}
	if size < 0 {
		var start bytes.Buffer
		_, err := io.CopyN(&start, request.Body, smallBody+1)
		request.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(&start, request.Body), request.Body}
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			refuse(c, http.StatusBadRequest, "the request's body broke off")
			return
		}
		size = maxBodyBytes
	}
	spend(c, s.bodyBytes, min(size, maxBodyBytes), "large requests")
}

func (s *Server) admitTransfer(c *gin.Context) { spend(c, s.transfers, 1, "imports and downloads") }

// admitEntries bounds the memory that downloads of lotteries' whole entry lists take together.
func (s *Server) admitEntries(c *gin.Context) {
	l, err := s.app.Lotteries.Get(c.Request.Context(), c.Param("id"))
	if err != nil {
		s.fail(c, err)
		return
	}
	spend(c, s.entriesHeld, min(int64(l.Entrants), entryBudget), "large downloads")
}

// spend answers a request while it holds a share of a budget, or refuses it at once.
func spend(c *gin.Context, budget *semaphore.Weighted, share int64, what string) {
	if !budget.TryAcquire(share) {
		refuseBusy(c, what)
		return
	}
	defer budget.Release(share)
	c.Next()
}

// steadyBody may take any time, so long as it keeps coming.
type steadyBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b *steadyBody) Read(p []byte) (int, error) {
	// A connection that takes no deadline is read without one.
	_ = b.control.SetReadDeadline(time.Now().Add(bodyTimeout))
	n, err := b.ReadCloser.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

// limitRead gives a JSON read its time limit. Writes and streams have none: each call they
// make to the backend is bounded, and stopping a large one midway would help nobody.
func limitRead[In, Out any](s *Server, read func(context.Context, *In) (Out, error)) func(context.Context, *In) (Out, error) {
	limit := cmp.Or(s.opts.ReadTimeout, defaultReadTimeout)
	return func(ctx context.Context, in *In) (Out, error) {
		deadline := time.Now().Add(limit)
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		out, err := read(ctx, in)
		// A socket with the same deadline can time out before the context says so.
		if err != nil && !time.Now().Before(deadline) {
			err = fault.Unavailable("the request took longer than "+limit.String(), err)
		}
		return out, err
	}
}
