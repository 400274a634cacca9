package source

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// minSecretBytes keeps a placeholder such as "x" from being cut out of every word.
const minSecretBytes = 4

var secretSetting = regexp.MustCompile(`(?i)password|token|secret|credential|key|authorization`)

// OpenRedacted opens a source so that no error repeats one of its secrets, whatever
// a driver or a server says.
func OpenRedacted(ctx context.Context, open Opener, u *url.URL, o Options) (Catalog, error) {
	password, _ := u.User.Password()
	given := []string{password, o.Password, o.Token, o.Credential}
	for setting := range strings.SplitSeq(u.RawQuery, "&") {
		if name, value, _ := strings.Cut(setting, "="); secretSetting.MatchString(name) {
			plain, _ := url.PathUnescape(value)
			given = append(given, value, plain)
		}
	}
	var r redacted
	for _, secret := range given {
		_, afterID, _ := strings.Cut(secret, ":")
		r.secrets = append(r.secrets, secret, url.QueryEscape(secret), afterID, url.QueryEscape(afterID))
	}
	r.secrets = slices.DeleteFunc(r.secrets, func(secret string) bool { return len(secret) < minSecretBytes })
	slices.SortFunc(r.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	opened, err := open(ctx, u, o)
	if err != nil {
		return nil, r.hide(err)
	}
	r.Catalog = opened
	return r, nil
}

type redacted struct {
	Catalog
	secrets []string
}

func (r redacted) hide(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, "(hidden)")
	}
	switch {
	case text == err.Error():
		return err
	case errors.Is(err, ErrNotIceberg):
		return ErrNotIceberg
	}
	return errors.New(text)
}

func (r redacted) Namespaces(ctx context.Context) ([]Namespace, error) {
	namespaces, err := r.Catalog.Namespaces(ctx)
	for i := range namespaces {
		namespaces[i].Err = r.hide(namespaces[i].Err)
	}
	return namespaces, r.hide(err)
}

func (r redacted) Entries(ctx context.Context, namespace []string) ([]Entry, error) {
	entries, err := r.Catalog.Entries(ctx, namespace)
	return entries, r.hide(err)
}

func (r redacted) Pointer(ctx context.Context, e Entry) (string, error) {
	location, err := r.Catalog.Pointer(ctx, e)
	return location, r.hide(err)
}
