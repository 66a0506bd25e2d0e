package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A peer is another checker, with the options under which it is fastest on these models.
type peer struct {
	name      string
	symmetric bool // it keeps one state for all orders of the readers
	// compile makes the program "verifier" in the bench's directory and returns its arguments.
	compile func(ctx context.Context, b bench, p problem, tableBits int) ([]string, error)
	parse   func(output string, exit int) (answer, error)
}

var (
	rumur       = peer{"Rumur", true, compileRumur, parseRumur}
	countedSpin = peer{"Spin, readers counted", true, spinCompiler("-counted.pml"), parseSpin}
	plainSpin   = peer{"Spin, as usually written", false, spinCompiler(".pml"), parseSpin}
)

func (b bench) runPeer(ctx context.Context, checker peer, p problem) (measurement, error) {
	start := time.Now()
	args, err := checker.compile(ctx, b, p, tableBits(p, checker.symmetric))
	if err != nil {
		return measurement{}, err
	}
	build := time.Since(start)
	m, err := b.measure(ctx, search{
		checker: checker.name, problem: p.String(), command: append([]string{"./verifier"}, args...), parse: checker.parse,
		env: []string{"GLIBC_TUNABLES=glibc.malloc.hugetlb=1"}, // malloc may use huge pages
	})
	m.build = build
	return m, err
}

// tableBits sizes a peer's hash table, as a power of two, so that it need not grow.
// The formula is fitted to counts of states.
func tableBits(p problem, symmetric bool) int {
	placesOfAReader := 2*p.writers + 1
	if p.protocol == "lease" {
		placesOfAReader = p.writers + 1
	}
	bits := float64(p.readers)*math.Log2(float64(placesOfAReader)) + 1.3*float64(p.writers) + 4
	if symmetric {
		bits -= 0.75 * math.Log2(math.Gamma(float64(p.readers+1)))
	}
	return min(max(int(math.Round(bits)), 12), 26)
}

func spinCompiler(suffix string) func(context.Context, bench, problem, int) ([]string, error) {
	return func(ctx context.Context, b bench, p problem, tableBits int) ([]string, error) {
		generate := fmt.Sprintf("spin -DR=%d -DW=%d -DFRESH=1 -DHEALS=1 -DTUNED=1 -a models/%s%s", p.readers, p.writers, p.protocol, suffix)
		// No step is independent of the others, so partial-order reduction would only cost time.
		const compile = "gcc -O2 -w -DSAFETY -DNOFAIR -DNOBOUNDCHECK -DNOREDUCE -DSFH -DMEMLIM=8000 -o verifier pan.c"
		depth := 3*(p.readers+p.writers) + 10
		return strings.Fields(fmt.Sprintf("-n -w%d -m%d", tableBits, depth)), b.runTools(ctx, generate, compile)
	}
}

func compileRumur(ctx context.Context, b bench, p problem, tableBits int) ([]string, error) {
	template, err := models.ReadFile("models/" + p.protocol + ".m")
	if err != nil {
		return nil, err
	}
	sized := strings.NewReplacer("\n  R: 2;", fmt.Sprintf("\n  R: %d;", p.readers), "\n  W: 2;", fmt.Sprintf("\n  W: %d;", p.writers))
	if err := os.WriteFile(filepath.Join(b.dir, "sized.m"), []byte(sized.Replace(string(template))), 0o600); err != nil {
		return nil, err
	}
	// The capacity is the number of slots times the sizes of a pointer and of a state.
	capacity := int64(8) << tableBits * int64(3*p.readers+2*p.writers+4)
	generate := fmt.Sprintf("rumur --quiet --threads %d --symmetry-reduction heuristic --pack-state off --deadlock-detection off "+
		"--counterexample-trace off --scalarset-schedules off --set-capacity %d --output sized.c sized.m", b.threads, capacity)
	compile := "gcc -std=c11 -O3 -march=native -fwhole-program -o verifier sized.c -lpthread -latomic"
	if runtime.GOARCH == "amd64" {
		compile += " -mcx16"
	}
	return nil, b.runTools(ctx, generate, compile)
}

func (b bench) runTools(ctx context.Context, commands ...string) error {
	for _, command := range commands {
		if err := runTool(ctx, b.dir, strings.Fields(command)...); err != nil {
			return err
		}
	}
	return nil
}

var (
	spinStates     = regexp.MustCompile(`(\S+) states, stored`)
	spinViolation  = regexp.MustCompile(`(?m)^pan:\d+: assertion violated`)
	spinGaveUp     = regexp.MustCompile(`not completed|depth too small|out of memory|MEMLIM`)
	rumurStates    = regexp.MustCompile(`(\d+) states, \d+ rules fired in`)
	rumurViolation = regexp.MustCompile(`Assertion failed|invariant "heals" failed`)

	errNoVerdict = errors.New("it printed no verdict")
)

func parseSpin(output string, exit int) (answer, error) {
	switch {
	case spinViolation.MatchString(output):
		return withStates(violated, spinStates, output)
	case spinGaveUp.MatchString(output):
		return answer{verdict: unfinished}, nil
	case exit == 0 && strings.Contains(output, "errors: 0\n"):
		return withStates(holds, spinStates, output)
	}
	return answer{}, errNoVerdict
}

func parseRumur(output string, exit int) (answer, error) {
	switch {
	case rumurViolation.MatchString(output):
		return withStates(violated, rumurStates, output)
	case exit == 0 && strings.Contains(output, "No error found"):
		return withStates(holds, rumurStates, output)
	}
	return answer{}, errNoVerdict
}

func withStates(v verdict, count *regexp.Regexp, output string) (answer, error) {
	match := count.FindStringSubmatch(output)
	if match == nil {
		return answer{}, errors.New("it printed no count of states")
	}
	states, err := strconv.ParseFloat(match[1], 64) // Spin writes large counts with an exponent
	return answer{v, int64(states)}, err
}
