package servertest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"gridstake"
)

// Spec returns openapi.yaml, made strict: a field that it does not name is an error.
var Spec = sync.OnceValues(func() (*openapi3.T, error) {
	spec, err := openapi3.NewLoader().LoadFromData(gridstake.OpenAPI)
	if err != nil {
		return nil, err
	}
	for _, schema := range spec.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	for _, mediaType := range []string{"image/png", "image/svg+xml", "application/x-go-sgf", "text/csv"} {
		openapi3filter.RegisterBodyDecoder(mediaType, openapi3filter.FileBodyDecoder)
	}
	return spec, spec.Validate(context.Background())
})

var specRouter = sync.OnceValues(func() (routers.Router, error) {
	spec, err := Spec()
	if err != nil {
		return nil, err
	}
	anywhere := *spec
	anywhere.Servers = nil
	return gorillamux.NewRouter(&anywhere)
})

// IsPage reports whether a path is for a browser, and so is not part of the API that openapi.yaml describes.
func IsPage(path string) bool {
	return path == "/" || strings.HasPrefix(path, "/assets/") || strings.HasPrefix(path, "/docs")
}

// checkAgainstSpec requires that the response is as documented, and that the spec allows the request if it succeeded.
func (c Client) checkAgainstSpec(method, path, body string, response Response) error {
	router, err := specRouter()
	if err != nil || IsPage(path) {
		return err
	}
	request, err := c.request(method, path, body)
	if err != nil {
		return err
	}
	route, pathParams, err := router.FindRoute(request)
	if response.Status == http.StatusMethodNotAllowed || err != nil && response.Status == http.StatusNotFound {
		if response.Header.Get("Content-Type") != "application/problem+json" {
			return errors.New("the router's rejection is not a problem document")
		}
		return nil
	} else if err != nil {
		return fmt.Errorf("openapi.yaml: %w", err)
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true,
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: pathParams, Route: route,
		Options: options}
	if err := openapi3filter.ValidateRequest(context.Background(), input); err != nil && response.Status < 300 &&
		!c.loose {
		return fmt.Errorf("the request succeeded, but openapi.yaml forbids it: %w", err)
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: options,
		Status: response.Status, Header: response.Header, Body: io.NopCloser(strings.NewReader(response.Body)),
	})
}
