package metadata

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A value is a place on a tape. One that is missing or null is absent, and reads as zero without a fault.
type value struct {
	t    *tape
	at   int32
	name string // for messages
}

const absent = -1

func (v value) present() bool { return v.at != absent }

func (v value) raw() []byte {
	token := v.t.tokens[v.at]
	return v.t.text[token.start:token.end:token.end]
}

func (v value) first() byte { return v.t.text[v.t.tokens[v.at].start] }

func (v value) fail(format string, args ...any) {
	if v.t.err == nil {
		v.t.err = invalid(format, args...)
	}
}

// mismatch records that v is not what its reader wants.
func (v value) mismatch(want string) {
	if v.t.err == nil && v.present() {
		v.fail("Cannot parse %s: expected %s, got %s", excerpt(v.name), want, excerpt(v.raw()))
	}
}

// is reports whether v is present and starts with the given byte, and records a fault if it is something else.
func (v value) is(first byte, want string) bool {
	if !v.present() {
		return false
	}
	if v.first() != first {
		v.mismatch(want)
		return false
	}
	return true
}

// get returns an optional member of an object.
func (v value) get(name string) value {
	found := value{t: v.t, at: absent, name: name}
	if !v.is('{', "an object") {
		return found
	}
	tokens, quoted := v.t.tokens[:v.t.tokens[v.at].next], len(name)+len(`""`)
	for i := v.at + 1; int(i) < len(tokens); i = tokens[i+1].next {
		switch key := &tokens[i]; {
		case key.escaped:
			if (value{t: v.t, at: i}).text() == name {
				found.at = i + 1
			}
		case int(key.end-key.start) == quoted && string(v.t.text[key.start+1:key.end-1]) == name:
			found.at = i + 1
		}
	}
	return found.claim()
}

// claim marks a member's value as known to this package, and makes a null absent.
func (v value) claim() value {
	if v.present() {
		v.t.tokens[v.at].read = true
		if v.first() == 'n' {
			v.at, v.t.stale = absent, true
		}
	}
	return v
}

// need returns a required member of an object.
func (v value) need(name string) value {
	member := v.get(name)
	if v.present() && !member.present() {
		v.fail("Cannot parse %s: missing %s", excerpt(v.name), name)
	}
	return member
}

// members yields an object's names and values, nulls included.
func (v value) members() iter.Seq2[value, value] {
	return func(yield func(name, member value) bool) {
		if !v.is('{', "an object") {
			return
		}
		for i := v.at + 1; i < v.t.tokens[v.at].next && v.t.err == nil; i = v.t.tokens[i+1].next {
			if !yield(value{v.t, i, v.name}, value{v.t, i + 1, v.name}) {
				return
			}
		}
	}
}

func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		if !v.is('[', "an array") {
			return
		}
		for i := v.at + 1; i < v.t.tokens[v.at].next && v.t.err == nil; i = v.t.tokens[i].next {
			if !yield(value{v.t, i, v.name}) {
				return
			}
		}
	}
}

// list reads every item of an array.
func list[T any](v value, read func(value) T) []T {
	count := 0
	for range v.items() {
		count++
	}
	// An item that is a few bytes of text may be a large T, so the count alone must not size the list.
	const mostAtOnce = 1 << 14
	all := make([]T, 0, min(count, mostAtOnce))
	for item := range v.items() {
		all = append(all, read(item))
	}
	return all
}

func (v value) text() string {
	if !v.is('"', "a string") {
		return ""
	}
	raw := v.raw()
	if !v.t.tokens[v.at].escaped {
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // The tape's text is well formed.
	return string(text)
}

func (v value) number(bits int, want string) int64 {
	if !v.present() {
		return 0
	}
	n, err := strconv.ParseInt(string(v.raw()), 10, bits)
	if err != nil {
		v.mismatch(want)
	}
	return n
}

func (v value) long() int64  { return v.number(64, "a 64-bit integer") }
func (v value) integer() int { return int(v.number(32, "a 32-bit integer")) }

func (v value) optionalLong() *int64 {
	if !v.present() {
		return nil
	}
	return new(v.long())
}

func (v value) boolean() bool {
	return v.present() && v.first() != 'f' && v.is('t', "true or false")
}

// choice reads one of some lower-case words, written in any case.
func (v value) choice(words ...string) string { return v.among(words, strings.ToLower(v.text())) }

// exactChoice is choice for a function, whose words must be in lower case.
func (v value) exactChoice(words ...string) string { return v.among(words, v.text()) }

func (v value) among(words []string, word string) string {
	if !slices.Contains(words, word) {
		v.mismatch(strings.Join(words, " or "))
	}
	return word
}

// textMap reads an object of strings, without its nulls. The result is never nil.
func (v value) textMap() map[string]string {
	all := map[string]string{}
	for name, member := range v.members() {
		member.name = name.text()
		if member.claim().present() {
			all[member.name] = member.text()
		}
	}
	return all
}

// checkTextMap is textMap for an object that stays as bytes.
func (v value) checkTextMap() {
	for name, member := range v.members() {
		if member.claim().present() && member.first() != '"' {
			member.name = name.text()
			member.mismatch("a string")
		}
	}
}

// stored returns the bytes to keep for a value that has been read. Known members that are null go, as Java
// cannot read most of them. Unknown members stay in a file, and go from a request.
func (v value) stored() []byte {
	if !v.present() || v.t.err != nil {
		return nil
	}
	isKnownNull := func(t token) bool { return t.read && v.t.text[t.start] == 'n' }
	if v.t.request || v.t.stale && slices.ContainsFunc(v.t.tokens[v.at:v.t.tokens[v.at].next], isKnownNull) {
		return v.appendStored(make([]byte, 0, len(v.raw())))
	}
	return v.raw()
}

func (v value) appendStored(out []byte) []byte {
	switch v.first() {
	case '[':
		out = append(out, '[')
		for item := range v.items() {
			out = item.appendStored(comma(out))
		}
		return append(out, ']')
	case '{':
		out = append(out, '{')
		for name, member := range v.members() {
			switch known := v.t.tokens[member.at].read; {
			case known && member.first() != 'n':
				out = member.appendStored(appendName(out, name))
			case !known && !v.t.request:
				out = append(appendName(out, name), member.raw()...)
			}
		}
		return append(out, '}')
	}
	return append(out, v.raw()...)
}

func appendName(out []byte, name value) []byte {
	return append(append(comma(out), name.raw()...), ':')
}

// unknownMembers returns, as `"name":value` texts, the members of an object that no reader asked for.
func (v value) unknownMembers() [][]byte {
	var unknown [][]byte
	known := map[string]bool{}
	for name, member := range v.members() {
		if v.t.tokens[member.at].read {
			known[name.text()] = true
		}
	}
	for name, member := range v.members() {
		if !known[name.text()] {
			unknown = append(unknown, v.t.text[v.t.tokens[name.at].start:v.t.tokens[member.at].end])
		}
	}
	return unknown
}
