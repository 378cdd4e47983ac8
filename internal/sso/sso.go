// Package sso signs people in to the dashboard at a company's OpenID Connect provider. It finds out who they are and
// which groups they are in. Package accounts decides what that gives them.
package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/fault"
)

const requestTimeLimit = 10 * time.Second

// Config names the provider, and Sayso as its client.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// GroupsClaim is a claim's name, or a path through objects with dots between the names.
	GroupsClaim string
	// Scopes are asked for beside openid, profile and email.
	Scopes []string
}

// Check refuses a configuration that could not work, or that would send tokens unencrypted.
func (c Config) Check() error {
	issuer, err := url.Parse(c.Issuer)
	if err != nil || issuer.Host == "" {
		return errors.New("--oidc-issuer must be a URL, such as https://login.example.com")
	}
	address, _ := netip.ParseAddr(issuer.Hostname())
	isLocal := issuer.Hostname() == "localhost" || address.IsLoopback()
	isLocalHTTP := issuer.Scheme == "http" && isLocal
	if issuer.Scheme != "https" && !isLocalHTTP {
		return errors.New("--oidc-issuer must start with https://, unless it is on this machine")
	}
	if c.ClientID == "" {
		return errors.New("with --oidc-issuer, set --oidc-client-id too: your provider gives it when you add Sayso as an application")
	}
	return nil
}

// Provider is safe for concurrent use.
type Provider struct {
	config Config
	client *http.Client
	now    func() time.Time
	// discovered is read at the first sign-in, so that a provider that is down does not keep a node from starting.
	discovered atomic.Pointer[oidc.Provider]
}

// New returns nil if config names no issuer. It makes no request.
func New(config Config, now func() time.Time) *Provider {
	if config.Issuer == "" {
		return nil
	}
	return &Provider{config: config, client: &http.Client{Timeout: requestTimeLimit}, now: now}
}

// Attempt is one browser's way to the provider and back.
type Attempt struct {
	// Secret stays in that browser's cookie. It is the PKCE verifier, and the state and the nonce are made from it, so
	// an answer that was meant for another browser is worthless.
	Secret      string
	RedirectURL string
}

// NewSecret returns the secret for a new attempt.
func NewSecret() string { return oauth2.GenerateVerifier() }

func (a Attempt) derive(name string) string {
	return oauth2.S256ChallengeFromVerifier(name + " " + a.Secret)
}

// ErrOtherAttempt refuses an answer that the browser did not ask for.
var ErrOtherAttempt = fault.New(fault.Forbidden, "sign_in_stale", "This sign-in took too long, or was begun in another browser or tab. Try again.")

// Begin returns where to send the browser.
func (p *Provider) Begin(ctx context.Context, attempt Attempt) (string, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return p.oauth(provider, attempt).AuthCodeURL(attempt.derive("state"), oidc.Nonce(attempt.derive("nonce")), oauth2.S256ChallengeOption(attempt.Secret)), nil
}

// Finish checks the query with which the browser came back, and returns who has signed in.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, answer url.Values) (none accounts.Employee, err error) {
	if attempt.Secret == "" || answer.Get("state") != attempt.derive("state") {
		return none, ErrOtherAttempt
	}
	if answer.Has("error") {
		return none, fault.New(fault.Forbidden, "sign_in_refused", "Your company did not sign you in: %.60s. %.300s", answer.Get("error"), answer.Get("error_description"))
	}
	provider, err := p.discover(ctx)
	if err != nil {
		return none, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := p.oauth(provider, attempt).Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Secret))
	// The log drops whatever an error quotes, and the library quotes the provider's code, which is the cause.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		err = fmt.Errorf("its error is %.60s", refusal.ErrorCode)
	}
	if err != nil {
		return none, fmt.Errorf("the provider did not exchange the code; check --oidc-client-id and --oidc-client-secret: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: p.config.ClientID, Now: p.now}).Verify(ctx, signed)
	if err != nil {
		return none, fmt.Errorf("the provider's ID token is not valid: %w", err)
	}
	own, err := claimsOf(token)
	if err != nil {
		return none, err
	}
	party := own.text("azp")
	isForAnotherClient := party != "" && party != p.config.ClientID
	if token.Nonce != attempt.derive("nonce") || token.Subject == "" || isForAnotherClient {
		return none, errors.New("the provider's ID token names nobody, or is for another sign-in or client")
	}
	sources := []claims{own}
	// Many providers keep the ID token small, and give the rest only when they are asked.
	lacksClaims := !own.find(p.config.GroupsClaim).Exists() || own.text("email") == ""
	if lacksClaims && provider.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, provider, tokens, token.Subject)
		if err != nil {
			return none, err
		}
		sources = append(sources, more)
	}
	return employeeOf(token.Issuer, token.Subject, p.config.GroupsClaim, sources)
}

func userInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, subject string) (claims, error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return claims{}, fmt.Errorf("the provider's user info could not be read: %w", err)
	}
	if info.Subject != subject {
		return claims{}, errors.New("the provider's user info is about someone else than its ID token")
	}
	return claimsOf(info)
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := p.discovered.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.config.Issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, fmt.Errorf("--oidc-issuer is %s, and must be the same as the provider's own name for itself, which is %.200s", mismatch.Provided, mismatch.Discovered)
	}
	if err != nil {
		return nil, fmt.Errorf("the provider's configuration could not be read; check --oidc-issuer: %w", err)
	}
	p.discovered.Store(provider)
	return provider, nil
}

func (p *Provider) oauth(provider *oidc.Provider, attempt Attempt) *oauth2.Config {
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	_ = provider.Claims(&offered) // The list is optional.
	scopes := slices.Concat([]string{oidc.ScopeOpenID, "profile", "email"}, p.config.Scopes)
	// Some providers give groups only under this scope, and others refuse a scope that they do not know.
	if slices.Contains(offered.Scopes, "groups") && !slices.Contains(scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	return &oauth2.Config{ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: attempt.RedirectURL, Scopes: scopes}
}
