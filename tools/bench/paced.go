package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"sync"
	"time"
)

type pacedSizes struct {
	turns, streams, held int
	burstLimit           time.Duration
}

func (s *pacedSizes) addFlags() {
	flag.IntVar(&s.turns, "paced-turns", 100, "paced: turns in a round")
	flag.IntVar(&s.streams, "streams", 1000, "paced: streams that start at once, and streams whose memory is measured")
	flag.IntVar(&s.held, "held", 10_000, "paced: streams held on one node")
	flag.DurationVar(&s.burstLimit, "burst-limit", 45*time.Second, "paced: how long a server gets for the streams that start at once")
}

// pacedSuite measures turns whose deltas come at a model's pace, and so stay open.
func pacedSuite(ctx context.Context, o options) error {
	a := o.comparison
	if err := a.setUp(ctx, o); err != nil {
		return err
	}
	return errors.Join(comparePacedCPU(ctx, a), compareBursts(ctx, a), compareMemory(ctx, a), holdMany(ctx, a))
}

// stream is the outcome of one paced turn. Its waits for the first text are in milliseconds, and infinite if no text
// came.
type stream struct {
	sinceRequest, sinceDelta float64
	err                      error
}

// playPaced starts count turns, each in a new thread, spread evenly over span.
func (r *rig) playPaced(ctx context.Context, s *server, count int, span time.Duration) ([]stream, error) {
	var firstDeltas sync.Map
	defer r.model.watch(func(subject string) { firstDeltas.Store(subject, time.Now()) })()
	streams, threads := slices.Repeat([]stream{{math.Inf(1), math.Inf(1), nil}}, count), make([]*thread, count)
	for i := range threads {
		t, err := s.newThread()
		if err != nil {
			return nil, err
		}
		threads[i], t.onFirstText = t, func() {
			streams[i].sinceRequest = millisecondsOf(time.Since(t.sent))
			if sent, ok := firstDeltas.Load(t.subject); ok {
				streams[i].sinceDelta = millisecondsOf(time.Since(sent.(time.Time)))
			}
		}
	}
	var all sync.WaitGroup
	for i, t := range threads {
		all.Go(func() {
			time.Sleep(span * time.Duration(i) / time.Duration(count))
			streams[i].err = s.turn(ctx, t, pacedTurn)
		})
	}
	all.Wait()
	return streams, nil
}

func comparePacedCPU(ctx context.Context, a *comparison) error {
	kinds, delays := []turnKind{pacedTurn}, map[*server]samples{}
	cpu, err := a.compareCPU(ctx, kinds, a.paced.turns, func(s *server, _ turnKind) error {
		streams, err := a.playPaced(ctx, s, a.paced.turns, time.Second)
		for _, one := range streams {
			if one.err != nil {
				return one.err
			}
			delays[s] = append(delays[s], one.sinceDelta)
		}
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("A paced turn is a text turn whose %d deltas come %s apart. Rounds: %d, each with %d turns for each server, started over one second. "+
		"The first delta is held back if it has not reached the client when the second is due.\n", replyDeltas, deltaGap, a.rounds, a.paced.turns)
	cpu.print(a, kinds)
	printHead("ms from the model's first delta to the client", "median", "highest")
	for _, s := range a.servers() {
		printRow(s.name, fmt.Sprintf("%.2f", delays[s].median()), fmt.Sprintf("%.2f", slices.Max(delays[s])))
	}
	printTargetHead()
	for _, own := range a.saysoServers {
		cpuTarget{pacedTurn, false, agentsSDK, 1.0 / 3}.print(a, cpu, own)
		printTarget(own.name+": longest wait of a first delta, ms", samples{slices.Max(delays[own])}, millisecondsOf(deltaGap))
	}
	return nil
}

// burst is the outcome of streams that all started at once.
type burst struct {
	waits          samples
	failed, cutOff int
	failure        error
}

func (r *rig) playBurst(ctx context.Context, s *server) (b burst, err error) {
	client.CloseIdleConnections()
	tooLong := fmt.Errorf("not done within %s", r.paced.burstLimit)
	limited, cancel := context.WithTimeoutCause(ctx, r.paced.burstLimit, tooLong)
	defer cancel()
	streams, err := r.playPaced(limited, s, r.paced.streams, 0)
	for _, one := range streams {
		b.waits = append(b.waits, one.sinceRequest)
		if errors.Is(one.err, tooLong) {
			b.cutOff++
		} else if one.err != nil {
			b.failed, b.failure = b.failed+1, one.err
		}
	}
	return b, errors.Join(err, context.Cause(ctx))
}

func (b burst) print(name string) {
	wait := func(milliseconds float64) string {
		if math.IsInf(milliseconds, 1) {
			return "none came"
		}
		return fmt.Sprintf("%.0f", milliseconds)
	}
	printRow(name, wait(b.waits.median()), wait(b.waits.percentile(99)), fmt.Sprint(b.cutOff), fmt.Sprint(b.failed))
}

// compareBursts stops each peer after its burst, because its backlog would slow the next server down.
func compareBursts(ctx context.Context, a *comparison) error {
	fmt.Printf("\n%d paced turns start at once, each on a new connection, and are cut off after %s. Each peer has one such burst, and Sayso %d. "+
		"The client and the mock model share the cores with the server.\n", a.paced.streams, a.paced.burstLimit, a.rounds)
	printHead("ms from the request to the first text", "median", "99th percentile", "streams cut off", "streams that failed")
	tails, best := map[*server]samples{}, math.Inf(1)
	for _, s := range slices.Concat(slices.Repeat(a.saysoServers, a.rounds), a.peerServers) {
		b, err := a.playBurst(ctx, s)
		if err != nil {
			return err
		}
		b.print(s.name)
		if s.process == a.node {
			if b.failed+b.cutOff > 0 {
				return errors.Join(fmt.Errorf("%s did not finish every stream", s.name), b.failure)
			}
			tails[s] = append(tails[s], b.waits.percentile(99))
			continue
		}
		s.stop()
		best = min(best, b.waits.percentile(99))
		if b.failure != nil {
			log.Println(b.failure)
		}
	}
	printTargetHead()
	for _, own := range a.saysoServers {
		printTarget(own.name+": first text at the 99th percentile, as a share of the best peer's", tails[own].shareOf(best), 1.0/50)
	}
	return nil
}
