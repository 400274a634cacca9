package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/server/identity"
)

const (
	tokenExchange   = "urn:ietf:params:oauth:grant-type:token-exchange"
	accessTokenType = "urn:ietf:params:oauth:token-type:access_token"
)

// authenticate fills in the caller from a bearer token, unless the front door knew it.
func (s *server) authenticate(ctx context.Context, r *request) error {
	if r.caller.Principal != "" || s.Identity == nil {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return &refusal.Error{Reason: refusal.Unauthenticated, Message: "The request has no bearer token; give the client a credential or a token"}
	}
	bearer, err := s.Identity.Authenticate(ctx, strings.TrimSpace(token))
	if errors.Is(err, identity.ErrRefused) {
		return &refusal.Error{Reason: refusal.Unauthenticated, Message: "The caller is " + err.Error()}
	}
	r.caller.Principal, r.caller.Groups = bearer.Principal, bearer.Groups
	return err
}

// oauthError is an error of getToken, which has OAuth's flat shape.
type oauthError struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (e *oauthError) Error() string { return e.Code + ": " + e.Description }

func badTokenRequest(code, format string, args ...any) error {
	return &oauthError{http.StatusBadRequest, code, fmt.Sprintf(format, args...)}
}

// getToken ignores the scope: a token says who is calling, and grants say the rest.
func getToken(ctx context.Context, r *request) (any, error) {
	if r.server.Identity == nil {
		return nil, badTokenRequest("unsupported_grant_type", "This catalog issues no tokens; connect without a credential")
	}
	form, err := url.ParseQuery(string(r.body))
	if err != nil {
		return nil, badTokenRequest("invalid_request", "The body must be a URL-encoded form")
	}
	name, secret, basic := r.BasicAuth()
	if !basic {
		name, secret = form.Get("client_id"), form.Get("client_secret")
	}
	var token identity.Token
	switch grant := form.Get("grant_type"); {
	// Java renews a token that has expired by an exchange with its secret.
	case grant == "client_credentials", grant == tokenExchange && secret != "":
		token, err = r.server.Identity.Login(ctx, name, secret)
	case grant == tokenExchange:
		token, err = r.server.Identity.Exchange(ctx, form.Get("subject_token"))
	default:
		return nil, badTokenRequest("unsupported_grant_type", "The grant_type must be client_credentials or %s, in a URL-encoded form", tokenExchange)
	}
	if errors.Is(err, identity.ErrRefused) {
		return nil, &oauthError{http.StatusUnauthorized, "invalid_client", "The caller is " + err.Error()}
	}
	if err != nil {
		return nil, err
	}
	r.caller.Principal = token.Principal
	answer, err := replyOf(map[string]any{
		"access_token": token.Text, "token_type": "bearer", "expires_in": int64(token.Life.Seconds()), "issued_token_type": accessTokenType,
	})
	return answer.secret(), err
}
