package script

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/model"
)

// predeclared holds every name that a script starts with.
var predeclared = func() starlark.StringDict {
	names := starlark.StringDict{
		"ms": duration(1), "second": duration(1000), "minute": duration(60_000), "hour": duration(3_600_000),
		"param":  starlark.NewBuiltin("param", param),
		"struct": starlark.NewBuiltin("struct", starlarkstruct.Make),
		"print": starlark.NewBuiltin("print", func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
			return starlark.None, nil
		}),
		hiddenReached: hidden((*actor).reached),
	}
	maps.Copy(names, meterBuiltins())
	declare(names, slices.Concat(storeCalls(false), storeCalls(true), worldCalls())...)
	return names
}()

func storeCalls(local bool) []*builtin {
	prefix := optree.StoreName(local) + "."
	store := func(a *actor) model.Store {
		if local {
			return a.run.Local()
		}
		return a.run.Cache()
	}
	fetch := func(name string, call func(model.Store, string) model.Value) *builtin {
		return define(prefix+name+"(key, down=None)", func(a *actor, in arguments) starlark.Value {
			return orDown(call(store(a), a.text("a key", in.named[0])), in.named[1])
		})
	}
	put := func(name string, call func(model.Store, string, model.Value, time.Duration) bool) *builtin {
		return define(prefix+name+"(key, value, ttl=None)", func(a *actor, in arguments) starlark.Value {
			return starlark.Bool(call(store(a), a.text("a key", in.named[0]), a.export(in.named[1]), a.ttl(in.named[2])))
		})
	}
	return []*builtin{
		fetch("get", model.Store.Get), fetch("watch", model.Store.Watch), fetch("incr", model.Store.Incr),
		put("set", model.Store.Set), put("add", model.Store.Add), put("cas", model.Store.CAS),
		define(prefix+"delete(key)", func(a *actor, in arguments) starlark.Value {
			return starlark.Bool(store(a).Delete(a.text("a key", in.named[0])))
		}),
		define(prefix+"expire(key, ttl)", func(a *actor, in arguments) starlark.Value {
			return starlark.Bool(store(a).Expire(a.text("a key", in.named[0]), a.ttl(in.named[1])))
		}),
		define(prefix+"atomic(fn, *args, down=None)", func(a *actor, in arguments) starlark.Value {
			fn := a.function(in.named[0])
			body := func() model.Value { return a.export(a.call(fn, in.rest)) }
			if isolated(fn, in.rest) {
				return orDown(a.run.PureAtomic(local, body), in.named[1])
			}
			return orDown(store(a).Atomic(body), in.named[1])
		}),
	}
}

func worldCalls() []*builtin {
	return []*builtin{
		define("db.read()", func(a *actor, _ arguments) starlark.Value { return row{handle: a.run.DB().Read()} }),
		define("db.draft()", func(a *actor, _ arguments) starlark.Value { return row{handle: a.run.DB().Draft()} }),
		define("db.commit(draft=None, exists=True)", commit),
		define("db.locked(fn, *args)", func(a *actor, in arguments) (result starlark.Value) {
			fn := a.function(in.named[0])
			a.run.DB().Locked(func() { result = a.call(fn, in.rest) })
			return result
		}),
		define("replica.read()", func(a *actor, _ arguments) starlark.Value { return row{handle: a.run.ReadReplica()} }),
		define("bus.publish(message)", func(a *actor, in arguments) starlark.Value {
			return starlark.Bool(a.run.Publish(a.export(in.named[0])))
		}),
		define("sleep(duration)", func(a *actor, in arguments) starlark.Value {
			a.run.Sleep(a.positive("a sleep", in.named[0]))
			return starlark.None
		}),
		define("spawn(fn, *args)", func(a *actor, in arguments) starlark.Value {
			fn := a.function(in.named[0])
			a.run.Spawn(func() { a.script.newActor(a.run, a.line()).call(fn, in.rest) })
			return starlark.None
		}),
		define("token()", func(a *actor, _ arguments) starlark.Value { return token{handle: a.run.Token()} }),
		define("now()", func(a *actor, _ arguments) starlark.Value { return stamp{handle: a.run.Now()} }),
		define("node()", func(a *actor, _ arguments) starlark.Value { return starlark.MakeInt(a.run.Node()) }),
		define("choose(options)", choose),
		define("locked(name, fn, *args)", func(a *actor, in arguments) (result starlark.Value) {
			name, fn := a.text("a lock's name", in.named[0]), a.function(in.named[1])
			a.run.Locked(name, func() { result = a.call(fn, in.rest) })
			return result
		}),
		define("singleflight(name, fn, *args)", singleflight),
		define("forget(name)", func(a *actor, in arguments) starlark.Value {
			a.run.Forget(a.text("a flight's name", in.named[0]))
			return starlark.None
		}),
	}
}

func commit(a *actor, in arguments) starlark.Value {
	exists, ok := in.named[1].(starlark.Bool)
	if !ok {
		a.check(fmt.Errorf("exists must be True or False, not %s", describe(in.named[1])))
	}
	draft, drafted := in.named[0].(row)
	switch {
	case drafted:
		return row{handle: a.run.DB().CommitDraft(draft.handle, bool(exists))}
	case in.named[0] != starlark.None:
		a.check(fmt.Errorf("db.commit takes a row from db.draft(), not %s: rows hold no data, so write db.commit()", describe(in.named[0])))
	case !bool(exists):
		return row{handle: a.run.DB().Delete()}
	}
	return row{handle: a.run.DB().Commit()}
}

func choose(a *actor, in arguments) starlark.Value {
	iterable, ok := in.named[0].(starlark.Iterable)
	if !ok {
		a.check(fmt.Errorf("choose takes a list of options, such as [False, True], not %s", describe(in.named[0])))
	}
	options := slices.Collect(starlark.Elements(iterable))
	return options[a.run.Choose(len(options))]
}

func singleflight(a *actor, in arguments) starlark.Value {
	name, fn := a.text("a flight's name", in.named[0]), a.function(in.named[1])
	var own starlark.Value
	shared := a.run.SingleFlight(name, func() model.Value {
		own = a.call(fn, in.rest)
		return a.export(own)
	})
	if own != nil {
		return own
	}
	return fromModel(shared)
}

func orDown(reply model.Value, down starlark.Value) starlark.Value {
	if reply == model.Down {
		return down
	}
	return fromModel(reply)
}

// text reads a string argument, or ends the run.
func (a *actor) text(what string, v starlark.Value) string {
	s, ok := v.(starlark.String)
	if !ok {
		a.check(fmt.Errorf("%s must be a string, not %s", what, describe(v)))
	}
	return string(s)
}

// function checks that an argument can be called, or ends the run.
func (a *actor) function(v starlark.Value) starlark.Value {
	if _, ok := v.(starlark.Callable); !ok {
		a.check(fmt.Errorf("fn must be a function, not %s: pass it without calling it, then its arguments, as in spawn(fill, row)", describe(v)))
	}
	return v
}
