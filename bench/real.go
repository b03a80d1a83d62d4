package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"

	"gridstake/internal/testonly/servertest"
)

// A crowd is what a real rush has and a bare one lacks.
type crowd struct {
	row
	watchers int // on the feed of the whole asteroid. One more follower checks the order of its events.
	tokens   bool
	tilers   int // connections that ask for tilings
}

var crowds = []crowd{
	{row: row{"both", "tokens and 1,000 watchers"}, tokens: true, watchers: 1000},
	{row: row{"watchers", "1,000 watchers"}, watchers: 1000},
	{row: row{"tokens", "ES256 tokens of 5,000 players"}, tokens: true},
	{row: row{"tilings", "16 connections that ask for 256 x 256 tilings"}, tilers: 16},
}

// realRows start with the bare rush, which every other row needs too.
var realRows = append([]string{"bare"}, namesOf(crowds)...)

// The figures of a crowd, by the words that they are printed with.
const (
	peak      = "peak resident MiB"
	delivered = "events delivered a second, during the rush"
	catchUp   = "seconds after it until every feed had every event"
	ownerLate = "a player's own feed is at most this many ms late"
	tilings   = "tilings a second"
)

func realRush(l *lab) {
	p := l.signUpPlayers()
	defer p.provider.Close()
	chosen, contenders := wanted(l, crowds), []contender{l.gridstakeRush(randomStakes)}
	for _, c := range chosen {
		contenders = append(contenders, func(binary string) sample { return l.rushAmid(c, p, binary) })
	}
	r := l.interleave(contenders...)
	bare := r[0]
	figure("the bare rush: "+rate, bare[rate])
	figure("the bare rush: "+cpu, bare[cpu])
	for i, c := range chosen {
		amid := r[i+1]
		ratio(c.about+" / the bare rush", amid[rate], bare[rate], rate)
		for _, name := range []string{rate, p99, peak, delivered, catchUp, ownerLate, tilings} {
			if amid[name] != nil {
				figure(c.about+": "+name, amid[name])
			}
		}
	}
}

// A bystander is a part of a crowd. It is called when the rush has ended, to add its figures and leave.
type bystander func(figures sample)

func (l *lab) rushAmid(c crowd, p *players, binary string) sample {
	what, flags := randomStakes, []string(nil)
	if c.tokens {
		what.tokens, what.owners, flags = p.file, 0, p.flags()
	}
	s := l.startEmpty(binary, flags...)
	defer s.remove()
	if c.tokens {
		p.logIn(s)
	}
	l.warmUp(what, s.URL, s)

	var bystanders []bystander
	if c.tilers > 0 {
		bystanders = append(bystanders, l.askForTilings(s, c.tilers))
	}
	if c.watchers > 0 {
		bystanders = append(bystanders, l.watchAsteroid(s, p, c.watchers))
	}
	figures := l.rush(what, s.URL, s)
	for _, finish := range bystanders {
		finish(figures)
	}
	figures[peak] = s.peakMiB()
	requireGrants(s)
	return figures
}

func (l *lab) askForTilings(s *server, connections int) bystander {
	wait := l.startWrk(s.URL, connections, l.duration, posts{"/tiling", `{"size":256,"defect":[17,99]}`})
	return func(figures sample) {
		t := requireReplies(wait())
		figures[tilings] = (t.Replies - t.Refused) / t.Seconds
	}
}

// watchAsteroid has a player beside its watchers, who joins last and is done first, so that they see all of its stakes.
func (l *lab) watchAsteroid(s *server, p *players, n int) bystander {
	before, feed := s.claimCount(), s.URL+"/claims/events?asteroid=default"
	watchers, auditor := watchAll(feed, n), follow(l.ctx, feed, false)
	player, opened := l.playAndWatch(s, p), time.Now()
	return func(figures sample) {
		defer watchers.leave()
		defer auditor.leave()
		ended := time.Now()
		figures[delivered] = float64(watchers.events()) / ended.Sub(opened).Seconds()
		player(figures)
		due := s.claimCount() - before
		await(l.ctx, "the watchers have every event", func() bool {
			return watchers.hasAll(due) && auditor.has(due)
		})
		figures[catchUp] = time.Since(ended).Seconds()
	}
}

// playAndWatch is a player who stakes ten times a second, beside the rush's field, and follows their own feed.
func (l *lab) playAndWatch(s *server, p *players) bystander {
	feed, client, staked := follow(l.ctx, s.URL+"/claims/events?owner=player", true), s.As(p.token("player")), 0
	stop := background(l.ctx, func(ctx context.Context) {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			send(client, http.MethodPost, "/claims", servertest.Stake{X: staked, Y: -1, Width: 1, Height: 1, Owner: "player"}.String())
			staked++
		}
	})
	return func(figures sample) {
		defer feed.leave()
		stop()
		await(l.ctx, "the player has every event", func() bool { return feed.has(int64(staked)) })
		figures[ownerLate] = feed.latestMilliseconds()
	}
}

const (
	playerCount   = 5_000
	tokenIssuer   = "https://id.example"
	tokenAudience = "gridstake"
)

// players have ES256 tokens from an identity provider on loopback.
type players struct {
	provider *httptest.Server
	key      *ecdsa.PrivateKey
	tokens   []string // of p1, p2 and so on
	file     string   // of those tokens
}

func (l *lab) signUpPlayers() *players {
	p := &players{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	point, encode := must(p.key.PublicKey.Bytes()), base64.RawURLEncoding.EncodeToString // a tag byte, X and Y
	p.provider = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"EC","crv":"P-256","kid":"1","alg":"ES256","x":%q,"y":%q}]}`, encode(point[1:33]), encode(point[33:]))
	}))
	for i := range playerCount {
		p.tokens = append(p.tokens, p.token(fmt.Sprint("p", i+1)))
	}
	p.file = l.writeLines(p.tokens)
	return p
}

func (p *players) token(owner string) string {
	now := time.Now()
	token := jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims{
		"iss": tokenIssuer, "aud": tokenAudience, "sub": owner, "iat": now.Unix(), "exp": now.Add(24 * time.Hour).Unix(), "scope": "openid profile",
	})
	token.Header["kid"] = "1"
	return must(token.SignedString(p.key))
}

// flags make a server accept the players' tokens.
func (p *players) flags() []string {
	return []string{"--jwks-url=" + p.provider.URL, "--jwt-issuer=" + tokenIssuer, "--jwt-audience=" + tokenAudience}
}

// logIn has each player stake once, beside the rush's field, so that the server has verified every token.
func (p *players) logIn(s *server) {
	var clients errgroup.Group
	clients.SetLimit(64)
	for x, token := range p.tokens {
		clients.Go(func() error {
			body := servertest.Stake{X: x, Y: -2, Width: 1, Height: 1}.String()
			return attempt(func() { send(s.As(token), http.MethodPost, "/claims", body) })
		})
	}
	check(clients.Wait())
}
