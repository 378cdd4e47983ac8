package main

import (
	"context"
	"fmt"
	"time"
)

const (
	// maxSlowdown limits how many times more a turn may cost with ten times the data.
	maxSlowdown = 2
	// longThreadTurns is small, since each timed turn makes its thread longer.
	longThreadTurns = 20
)

// turnCost has a reading in milliseconds for each turn: its time, and the CPU of the server and Postgres together.
type turnCost struct{ time, cpu samples }

func (c *turnCost) add(ctx context.Context, r *rig, t *thread, kind turnKind) error {
	var took time.Duration
	used, err := cpuDuring(func() error {
		err := r.sayso.turn(ctx, t, kind)
		took = time.Since(t.sent)
		return err
	}, r.node.PID, r.db.pid)
	if err == nil {
		c.time, c.cpu = append(c.time, millisecondsOf(took)), append(c.cpu, used[0]+used[1])
	}
	return err
}

func printSlowdown(small, large string, costs [2]turnCost) {
	printHead("a turn with", "ms to its end", "CPU ms, server and Postgres")
	printRow(small, costs[0].time.format(2), costs[0].cpu.format(2))
	printRow(large, costs[1].time.format(2), costs[1].cpu.format(2))
	printTargetHead()
	against := fmt.Sprintf(" of a turn with %s, against %s", large, small)
	printTarget("time"+against, costs[1].time.shareOf(costs[0].time.median()), maxSlowdown)
	printTarget("CPU"+against, costs[1].cpu.shareOf(costs[0].cpu.median()), maxSlowdown)
}

// scaleSuite compares a turn in a long thread with one in a thread a tenth as long.
func scaleSuite(ctx context.Context, o options) error {
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	lengths := [2]int{o.longThread / 10, o.longThread}
	var threads [2]*thread
	for i, messages := range lengths {
		if threads[i], err = r.sayso.converse(ctx, textTurn, (messages-longThreadTurns)/2); err != nil {
			return err
		}
	}
	var costs [2]turnCost
	for range longThreadTurns {
		for i, t := range threads {
			if err := costs[i].add(ctx, r, t, textTurn); err != nil {
				return err
			}
		}
	}
	fmt.Printf("Two threads are played turn by turn. Each then has %d timed text turns, alternately, and passes its stated length halfway through them. "+
		"The client sends stubs of the latest messages, as the widget does, and the model gets as many turns as fit the default history budget. "+
		"Figures are medians, with the lowest and highest in brackets. The dashboard suite times turns beside many stored calls.\n", longThreadTurns)
	printSlowdown(fmt.Sprint(lengths[0], " messages"), fmt.Sprint(lengths[1], " messages"), costs)
	return nil
}

// costOfToolTurns plays tool turns one at a time, in new threads of the usual length.
func (r *rig) costOfToolTurns(ctx context.Context) (cost turnCost, err error) {
	err = r.sayso.load(ctx, r.options, toolTurn, r.warmUp)
	var t *thread
	for n := 0; err == nil && n < r.turns; n++ {
		if n%r.threadTurns == 0 {
			if t, err = r.sayso.newThread(); err != nil {
				break
			}
		}
		err = cost.add(ctx, r, t, toolTurn)
	}
	return cost, err
}
