// Command server is gridstake: a REST service for land claims, Go territory and tromino tilings.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"gridstake"
	"gridstake/internal/access"
	"gridstake/internal/journal"
)

//nolint:lll // A struct tag cannot be wrapped.
type commands struct {
	Serve       serveCommand       `cmd:"" default:"withargs" help:"Run the service. This is the default command."`
	Token       tokenCommand       `cmd:"" help:"Print a token that is signed with --jwt-secret."`
	Copy        copyCommand        `cmd:"" help:"Copy a journal into an empty store: to back up, restore, or move to PostgreSQL."`
	Verify      verifyCommand      `cmd:"" help:"Check a whole journal, and any snapshot against it. It changes nothing."`
	Healthcheck healthcheckCommand `cmd:"" help:"Exit with 0 if the server at --addr is ready, for containers."`
	Version     versionCommand     `cmd:"" help:"Print the version and the commit."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal kills.
	os.Exit(run(ctx, os.Args[1:]))
}

func newParser(ctx context.Context, line *commands) *kong.Kong {
	return kong.Must(line,
		kong.Name("gridstake"),
		kong.Description("A REST service for land claims, Go territory and tromino tilings."),
		kong.DefaultEnvars("GRIDSTAKE"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Help(help),
	)
}

func run(ctx context.Context, args []string) (exitCode int) {
	var line commands
	command, err := newParser(ctx, &line).Parse(args)
	if err != nil {
		complain(fmt.Errorf("%w; see --help", err), args, textLog)
		return 2
	}
	if err := command.Run(); err != nil {
		format := textLog
		if command.Command() == "serve" {
			format = line.Serve.LogFormat
		}
		complain(err, nil, format)
		return 1
	}
	return 0
}

// help also shows the flags of serve where no command is named, as that is what would run.
func help(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil || ctx.Selected() != nil {
		return err
	}
	serve, err := kong.Trace(ctx.Kong, []string{"serve"})
	if err != nil {
		return err
	}
	fmt.Fprintln(ctx.Stdout)
	return kong.DefaultHelpPrinter(options, serve)
}

type tokenCommand struct {
	Owner string        `required:"" placeholder:"NAME" help:"Whose token it is: the owner of what it stakes."`
	Admin bool          `help:"Make it an admin's, which may act for any owner and change the rules."`
	TTL   time.Duration `name:"ttl" default:"24h" help:"How long it lasts, such as 90m or 72h."`
	tokenFlags
}

func (c *tokenCommand) Run() error {
	if c.JWTSecret == "" {
		return errors.New("a token needs the server's --jwt-secret, or GRIDSTAKE_JWT_SECRET")
	}
	if c.TTL <= 0 {
		return errors.New("--ttl must be positive")
	}
	token, err := c.access().Sign(access.Caller{Subject: c.Owner, Admin: c.Admin}, time.Now().Add(c.TTL))
	if err != nil {
		return err
	}
	fmt.Println(token)
	return nil
}

type healthcheckCommand struct{ addrFlag }

func (c *healthcheckCommand) Run() error {
	host, port, err := net.SplitHostPort(c.Addr)
	if err != nil {
		return err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	client := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{}} // with no proxy from the environment
	response, err := client.Get("http://" + net.JoinHostPort(host, port) + "/readyz")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
		return fmt.Errorf("not ready: %s: %q", response.Status, bytes.TrimSpace(body))
	}
	return nil
}

// commit is for a build that Go cannot stamp, such as the Docker image's: -ldflags "-X main.commit=...".
var commit string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("gridstake %s (commit %s, %s, %s/%s, journal format %d)\n",
		gridstake.Version, builtFrom(), runtime.Version(), runtime.GOOS, runtime.GOARCH, journal.NewestFormat)
	return err
}

// builtFrom is the commit that the binary was built from.
func builtFrom() string {
	stamps := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			stamps[setting.Key] = setting.Value
		}
	}
	if stamps["vcs.modified"] == "true" {
		stamps["vcs.revision"] += "+modified"
	}
	return cmp.Or(commit, stamps["vcs.revision"], "unknown")
}
