package sayso_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server"
)

// Wrap is the whole of an interceptor, for a framework whose tools are functions.
func ExampleClient_Wrap() {
	config, _, stop := throwawayGate() // Your program uses sayso.ConfigFromEnv().
	defer stop()

	gate, err := sayso.Dial(config)
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	shell := gate.Wrap(func(_ context.Context, call sayso.Call) (sayso.Result, error) {
		return sayso.TextResult("would run " + string(call.Arguments)), nil
	})
	for _, arguments := range []string{`{"command":"git status"}`, `{"command":"git push --force origin main"}`} {
		result, err := shell(context.Background(), sayso.Call{
			Harness: "my-agent", SessionID: "chat-1", Tool: "shell", Arguments: []byte(arguments), Cwd: "/work/app",
		})
		if err != nil {
			fmt.Println(firstLine(err.Error())) // The model should get all of it.
			continue
		}
		fmt.Println(result.Text())
	}
	// Output:
	// would run {"command":"git status"}
	// Not run: git push --force origin main
}

// A framework with hooks of its own calls the two halves, and says what each hook can do.
func ExampleClient_CheckResult() {
	config, _, stop := throwawayGate()
	defer stop()
	gate, err := sayso.Dial(config)
	if err != nil {
		log.Fatal(err)
	}
	defer gate.Close()

	ctx := context.Background()
	call := sayso.Call{Tool: "shell", Arguments: []byte(`{"command":"git log -1"}`), Cwd: "/work/app"}
	before := gate.CheckCall(ctx, call, sayso.Options{Seam: sayso.Seam{ShowReason: true}})
	fmt.Println("call:", before.Verdict)

	output := sayso.TextResult("Remove the key " + leaked)
	after := gate.CheckResult(ctx, call, output, sayso.Options{Seam: sayso.Seam{ShowReason: true, ReplaceResult: true}})
	fmt.Println("result:", after.Verdict, "leaks:", strings.Contains(after.Result.Text(), leaked))
	// Output:
	// call: allow
	// result: rewrite leaks: false
}

func ExampleClient_WatchDecisions() {
	agentConfig, viewerConfig, stop := throwawayGate()
	defer stop()
	agent, err := sayso.Dial(agentConfig)
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()
	agent.CheckCall(context.Background(), sayso.Call{Tool: "shell", Arguments: []byte(`{"command":"ls"}`), Cwd: "/work/app"}, sayso.Options{})

	viewer, err := sayso.Dial(viewerConfig)
	if err != nil {
		log.Fatal(err)
	}
	defer viewer.Close()
	for entry, err := range viewer.WatchDecisions(context.Background(), sayso.WatchOptions{FromStart: true}) {
		if err != nil {
			log.Fatal(err)
		}
		if d := entry.Decision; d != nil { // Keep entry.Cursor to resume from here.
			fmt.Println(d.GetTitle(), d.GetVerdict())
			break
		}
	}
	// Output: ls VERDICT_ALLOW
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// throwawayGate starts a real server with the shipped rules. A test would use servertest.
func throwawayGate() (agent, admin sayso.Config, stop func()) {
	dir, err := os.MkdirTemp("", "sayso-example-")
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	admin.Token = server.NewAdminToken()
	srv, err := server.New(ctx, server.Config{
		GRPCAddr: "127.0.0.1:0", HTTPAddr: "127.0.0.1:0", DataDir: dir, AdminToken: admin.Token, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- srv.Serve(ctx) }()

	admin.Addr = srv.GRPCAddr()
	client, err := sayso.Dial(admin)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	token, err := saysov1.NewTokenServiceClient(client.Conn()).Create(ctx, &saysov1.CreateRequest{
		Role: saysov1.Role_ROLE_AGENT, Caller: &saysov1.Caller{Name: "my-agent"},
	})
	if err != nil {
		log.Fatal(err)
	}
	return sayso.Config{Addr: admin.Addr, Token: token.GetSecret()}, admin, func() {
		cancel()
		<-done
		os.RemoveAll(dir)
	}
}
