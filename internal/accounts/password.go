package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

// The length of a password, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

const (
	maxTries    = 10
	tryWindow   = 15 * time.Minute
	hashingWait = 10 * time.Second
)

// Login is a name and a password as they were typed.
type Login struct{ Name, Password string }

// name returns the name as it is stored. It ignores case and outer spaces, which phone keyboards add.
func (l Login) name() string { return strings.ToLower(strings.TrimSpace(l.Name)) }

// A name has no space and no letter that looks like another, so the audit cannot mistake it for
// someone else's, or for "admin key".
var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._+@-]{0,99}$`)

var (
	hashCost = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}
	// hashers bounds the memory and the cores that a flood of sign-ins can take from the assistant.
	hashers = make(chan struct{}, 2)
	// decoy is the hash that is checked for an unknown name, so that timing does not reveal which names exist.
	decoy = sync.OnceValue(func() string {
		hash, _ := argon2id.CreateHash(rand.Text(), hashCost)
		return hash
	})

	errWrongLogin = fault.New(fault.Unauthenticated, "login_wrong", "The name or the password is wrong.")
)

// withHasher runs work once one of the hashers is free.
func withHasher[T any](ctx context.Context, work func() (T, error)) (none T, err error) {
	select {
	case hashers <- struct{}{}:
		defer func() { <-hashers }()
		return work()
	case <-time.After(hashingWait):
		return none, fault.New(fault.RateLimited, "sign_in_busy", "Too many people are signing in at once. Try again in a minute.")
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// hashPassword checks a new password, and hashes it. Unicode is normalised first, since keyboards
// differ in how they encode an accented letter.
func hashPassword(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword {
		return "", fault.New(fault.Invalid, "password_invalid", "A password has %d to %d characters. A few unrelated words make a good one.", MinPassword, MaxPassword)
	}
	return withHasher(ctx, func() (string, error) { return argon2id.CreateHash(norm.NFKC.String(password), hashCost) })
}

// authenticate returns the person whose login it is. A name that does not exist is counted,
// checked and refused just as one that does.
func (s *Service) authenticate(ctx context.Context, login Login) (person store.Person, err error) {
	name := login.name()
	if err := s.countTry(ctx, name); err != nil {
		return person, err
	}
	if validName.MatchString(name) {
		if person, err = s.db.PersonGetByName(ctx, name); err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return person, err
		}
	}
	matches, err := withHasher(ctx, func() (bool, error) {
		return argon2id.ComparePasswordAndHash(norm.NFKC.String(login.Password), cmp.Or(person.PasswordHash, decoy()))
	})
	if err != nil || !matches {
		return person, cmp.Or(err, error(errWrongLogin))
	}
	return person, s.db.AttemptClear(ctx, hashOf(name))
}

// countTry counts a sign-in attempt. It runs before the password is checked, so that guesses sent in parallel are all counted.
func (s *Service) countTry(ctx context.Context, name string) error {
	if err := s.db.AttemptSweep(ctx, s.now()); err != nil {
		return err
	}
	tries, err := s.db.AttemptCount(ctx, store.AttemptCountParams{NameHash: hashOf(name), ExpiresAt: s.now().Add(tryWindow)})
	if err == nil && tries > maxTries {
		return fault.New(fault.RateLimited, "sign_in_throttled",
			"There were too many tries with this name. Wait %.0f minutes, or ask whoever runs Sayso for a recovery link.", tryWindow.Minutes())
	}
	return err
}
