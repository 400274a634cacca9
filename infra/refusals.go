package infra

import "net/http"

// refusal is an answer that API Gateway gives by itself, in Iceberg's error shape.
type refusal struct {
	Status int
	Type   string
	Kinds  []string
}

// refusals has every kind of gateway response. Java reads the status from the body,
// and a template cannot ask for the status, so each kind states its own.
var refusals = []refusal{
	{http.StatusBadRequest, "BadRequestException", []string{"DEFAULT_4XX", "BAD_REQUEST_BODY", "BAD_REQUEST_PARAMETERS"}},
	{http.StatusUnauthorized, "NotAuthorizedException", []string{"UNAUTHORIZED"}},
	{http.StatusForbidden, "ForbiddenException", []string{"ACCESS_DENIED", "EXPIRED_TOKEN", "INVALID_API_KEY", "INVALID_SIGNATURE"}},
	// An unknown route gets the first of these too. As a 404, it would tell an unsigned client
	// that its table does not exist.
	{http.StatusForbidden, "ForbiddenException", []string{"MISSING_AUTHENTICATION_TOKEN", "WAF_FILTERED"}},
	{http.StatusNotFound, "NotFoundException", []string{"RESOURCE_NOT_FOUND"}},
	{http.StatusRequestEntityTooLarge, "BadRequestException", []string{"REQUEST_TOO_LARGE"}},
	{http.StatusUnsupportedMediaType, "BadRequestException", []string{"UNSUPPORTED_MEDIA_TYPE"}},
	// The gateway throttles before it calls a function, so nothing was written.
	{http.StatusTooManyRequests, "SlowDownException", []string{"QUOTA_EXCEEDED", "THROTTLED"}},
	{http.StatusInternalServerError, "InternalServerError", []string{"API_CONFIGURATION_ERROR", "AUTHORIZER_CONFIGURATION_ERROR", "AUTHORIZER_FAILURE"}},
	// A function that crashed or timed out may have committed. Java resends a commit
	// on 502 and 504, and deletes its files if the repeat conflicts; on 500 it does neither.
	{http.StatusInternalServerError, "InternalServerError", []string{"DEFAULT_5XX", "INTEGRATION_FAILURE", "INTEGRATION_TIMEOUT"}},
}
