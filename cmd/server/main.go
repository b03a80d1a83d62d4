// Command server is gridstake: a REST service for land claims, Go territory and tromino tilings.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve       serveCommand       `cmd:"" default:"withargs" help:"Run the service. This is the default command."`
	Token       tokenCommand       `cmd:"" help:"Print a token that is signed with --jwt-secret."`
	Copy        copyCommand        `cmd:"" help:"Copy a journal into an empty store: to back up, restore, or move to PostgreSQL."`
	Healthcheck healthcheckCommand `cmd:"" help:"Exit with 0 if the server at --addr is ready, for containers."`
	Version     versionCommand     `cmd:"" help:"Print the version and the commit."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal kills.
	os.Exit(run(ctx, os.Args[1:]))
}

func run(ctx context.Context, args []string) (exitCode int) {
	parser := kong.Must(&commands{},
		kong.Name("gridstake"),
		kong.Description("A REST service for land claims, Go territory and tromino tilings."),
		kong.DefaultEnvars("GRIDSTAKE"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Help(help),
	)
	command, err := parser.Parse(args)
	if err != nil {
		complain(fmt.Errorf("%w; see --help", err), args)
		return 2
	}
	if err := command.Run(); err != nil {
		complain(err, nil)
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

var passwords = regexp.MustCompile(`(://[^:/@\s]*:)\S*(@)|(?i)(password=)[^\s&]*`)

// complain hides passwords and secrets, since an error about the command line quotes its arguments.
func complain(err error, args []string) {
	text := passwords.ReplaceAllString(err.Error(), "$1$3***$2")
	for i, arg := range args {
		_, secret, _ := strings.Cut(arg, "secret=")
		if i > 0 && strings.HasSuffix(strings.TrimSuffix(args[i-1], "="), "secret") {
			secret = arg
		}
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	fmt.Fprintln(os.Stderr, "gridstake:", text)
}
