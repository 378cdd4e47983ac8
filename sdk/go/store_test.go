package sayso_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

func TestConcurrentReplaysOnReplicasRunOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		config := testConfig(t)
		config.Answers = new(sayso.MemoryStore)
		release, replicas := make(chan struct{}), []*shop{newShop(config), newShop(config)}
		var replays sync.WaitGroup
		for _, replica := range replicas {
			replica.work = func(context.Context) (any, error) { <-release; return "done", nil }
			for range 5 {
				replays.Go(func() { expect(t, newDelivery().send(t.Context(), replica), 200, `{"result":"done"}`) })
			}
		}
		synctest.Wait()
		close(release)
		replays.Wait()
		if runs := replicas[0].runs.Load() + replicas[1].runs.Load(); runs != 1 {
			t.Errorf("ran %d times", runs)
		}
	})
}

func TestHandlerOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	shop := newShop(testConfig(t))
	connection, drop := context.WithCancel(t.Context())
	defer drop()
	shop.work = func(ctx context.Context) (any, error) { drop(); return "done", ctx.Err() }
	newDelivery().send(connection, shop)
	expect(t, newDelivery().send(t.Context(), shop), 200, "done")
	shop.expectRuns(t, 1)
}

// The call comes from a clock that runs ahead, and is signed anew each time: the longest that an id can live.
func TestAnIDIsKeptUntilItsCallIsStale(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		config := testConfig(t)
		config.Answers = new(sayso.MemoryStore)
		shop, delivery := newShop(config), newDelivery()
		delivery.body["acceptedAt"] = time.Now().Add(5 * time.Minute)
		for range 30 {
			delivery.signedAt = time.Now()
			delivery.send(t.Context(), shop)
			time.Sleep(time.Minute)
		}
		shop.expectRuns(t, 1)
		if claimed, _, _ := config.Answers.Claim(t.Context(), "shop/call_1", time.Minute); !claimed {
			t.Error("the store still holds the id")
		}
	})
}

type brokenStore struct {
	sayso.MemoryStore
	claimErr error
}

func (s *brokenStore) Claim(ctx context.Context, id string, keep time.Duration) (bool, *sayso.Answer, error) {
	if s.claimErr != nil {
		return true, nil, s.claimErr
	}
	return s.MemoryStore.Claim(ctx, id, keep)
}

func (*brokenStore) Save(context.Context, string, sayso.Answer) error { return errors.New("down") }

func TestStoreOutage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		config, store := testConfig(t), &brokenStore{claimErr: errors.New("down")}
		config.Answers = store
		shop := newShop(config)
		expect(t, newDelivery().send(t.Context(), shop), 503, "store_unavailable")
		shop.expectRuns(t, 0)

		store.claimErr = nil
		expect(t, newDelivery().send(t.Context(), shop), 200, "A-17")
		expect(t, newDelivery().send(t.Context(), shop), 503, "call_in_progress")
		shop.expectRuns(t, 1)
	})
}
