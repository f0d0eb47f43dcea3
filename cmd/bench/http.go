package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}}

// call makes an API request given as "METHOD /path". Body and result are JSON values, or nil.
func (s *server) call(ctx context.Context, route string, body, result any) error {
	if result == nil {
		return s.send(ctx, route, body, io.Discard)
	}
	var reply bytes.Buffer
	if err := s.send(ctx, route, body, &reply); err != nil {
		return err
	}
	return json.Unmarshal(reply.Bytes(), result)
}

func (s *server) download(ctx context.Context, path string, w io.Writer) error {
	return s.send(ctx, "GET "+path, nil, w)
}

func (s *server) send(ctx context.Context, route string, body any, reply io.Writer) error {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.api+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		detail, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s: %s", route, response.Status, detail)
	}
	_, err = io.Copy(reply, response.Body)
	return err
}
